# A hydrophone on a sound card, through PortAudio. It needs the `sound` extra.
_target_: lofar.devices.Microphone
device: null      # a number or part of a name from `python -m sounddevice`; null for the default input
rate: null        # samples a second; null for the device's own
channels: 1
