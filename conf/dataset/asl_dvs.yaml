# ASL-DVS (Bi et al. 2019): 24 letters of American Sign Language, about 100 ms each.
defaults: [_event_set, _self_]
folder: asl_dvs
pattern: (?P<label>[a-y])/[^/]+\.mat
example: a/a_0001.mat
total: 100800
source: https://github.com/PIX2NVS/NVS2Graph
sensor: [240, 180]
symmetries: [x]
