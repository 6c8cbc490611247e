# What every single-pixel profile has. Lengths are in metres, times in seconds.
track: disk          # disk or belt
radius: 0.1
spacing: 0.0628      # from one object to the next
field: 0.022         # the width that the pictures cover on the track; fitted, as the paper gives none
object_size: 0.022   # the side of an object's picture
stencil: false       # objects are cut out, not grey
speed: 4.926
reverse: false       # objects cross the pictures from right to left
order: []            # the classes on the disk in the order of passing, to label a recording by
masked: null         # the one of them that is covered

dmd_columns: 1024
dmd_rows: 768
placement:           # where the field lies on the DMD; `rawsense check align=true` measures it
  mirrors: 756
  centre: null
  degrees: 0
  flip: false
picture_time: 44.0e-6
settling: 12.0e-6    # left out at the start of each picture
first_picture: null  # the picture that a trace starts with; found from the signal if left out

rate: 2.0e+6
voltage_range: 10
noise: 0.002         # in an averaged picture, as a share of the mean MNIST digit under an all-on picture
stray: 0.05          # in the same unit
block: 0.005         # how much signal a live run reads at a time
