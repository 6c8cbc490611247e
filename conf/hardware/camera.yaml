# A camera that OpenCV can open, such as a USB one.
_target_: digits.settings.Camera
index: 0      # the first camera is 0
width: null   # null, here and below: as the camera has it
height: null
rate: null    # frames a second
