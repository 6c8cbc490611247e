# No device, for a model that only learns from files.
_target_: rawsense.system.Hardware
