# The bench of Xu et al., simulated: 632.8 nm, and three plates of fused silica.
_target_: odnn.bench.Bench
wavelength: 632.8e-9
pitch: 8.0e-6
distance: 0.041       # of each hop: object to plate, plate to plate, plate to detectors
size: 128             # neurons a side
plates: 3
index: 1.457          # of the plates, relative to their surroundings
levels: 8             # of the etch masks and the simulated plates, unless the model was trained for its own
etch_error: 0.02      # acquire: each etch's standard deviation, as a share of its depth
misalignment: 2.0e-6  # acquire: the most that a plate is off, along each axis
camera:
  rate: 100.0         # frames, and objects, a second
  bits: 12
  full_well: 10000.0  # electrons
  read_noise: 5.0     # electrons
  black: 0.0          # the count in the dark, which is subtracted
  corners: null       # the plates' window in your pictures: [[x,y],...] of its top left, top right, bottom right, bottom left
slm:
  width: 1920
  height: 1080
  pitch: 8.0e-6
  offset: [0, 0]          # pixels right of and below the panel's centre
  calibration_path: null  # a CSV with the columns grey and phase (radians); without it, 256 greys span one wave
  inverted: false         # true if a larger phase in the table is less delay
