# The single-pixel paper's rig, simulated.
defaults: [_rig, _self_]
_target_: spc.rig.DiskSim
jitter: 0.2          # of the spacing
dwell: 0.02          # at speed 0: how long each object stands in the field
off_axis: 0          # the track's distance from the middle of the field
view: null           # where the optics really put the field, with the keys of `placement`
backwards: false     # the objects really move from right to left
light: 1             # the lamp's brightness
gain: 5              # volts from a white field under an all-on picture
bandwidth: 11.0e+6
drift: 50.0e-6       # of the DMD's clock against the DAQ's
synch: true          # record the synch line
paced: false         # run no faster than real time
