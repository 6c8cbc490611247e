# A simulated event camera that makes saccades over the pictures of any image data set.
_target_: nvs.simulator.EventCamera
margin: 3         # pixels of sensor around the picture
corners: [[-2.8, -1.7], [-0.8, 3.4], [2.6, -1.5]]  # the picture's path in pixels, as in N-MNIST's training files
saccade: 0.1      # seconds from one corner to the next
wobble: 0.4       # standard deviation of each corner, in pixels
blur: 0.7         # of the lens, in pixels
dark: 0.1         # the light of black, as a share of white's
threshold: 0.3    # the change of log intensity that fires an event
mismatch: 0.15    # relative spread of the pixels' thresholds
noise: 0.3        # stray events of each pixel in a second
symmetries: []    # changes that keep a picture's class, for augmentation: x, y, time, contrast
realtime: false   # acquire: deliver the events at the camera's pace
