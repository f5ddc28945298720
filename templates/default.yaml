# Sets no key, so that the site's defaults hold. `taut templates default` shows the result.
description: A profile and a timeline within a budget; what a bare --tau uses.
