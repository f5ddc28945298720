"""The measurements. Each module has a `measure(rig)` that prints tables."""
