# The bench of Lin et al., simulated: 0.4 THz, and five printed plates.
defaults: [odnn_visible, _self_]
wavelength: 0.7495e-3
pitch: 0.4e-3
distance: 0.03
size: 200
plates: 5
index: 1.72  # assumed; give your own material's
levels: 16
misalignment: 0.1e-3
slm: null
