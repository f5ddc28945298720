obj/unit/taut.a: obj/unit/runtime/probes/device/device.o
