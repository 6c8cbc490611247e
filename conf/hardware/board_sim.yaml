# A simulated rune board in front of a hand-held camera.
_target_: digits.settings.BoardSim
width: 1280      # of a frame, in pixels
height: 720
rate: 30.0       # frames a second
period: 1.5      # seconds between grids
blank: 0.15      # seconds for which the cells are empty before each grid
size: 0.3        # the grid's width as a share of the frame's
tilt: 0.4        # radians by which the board is turned away from the camera, at most
shake: 0.02      # the camera's sway, as a share of the frame's width
brightness: 0.6  # of the cells; above 1 they are overexposed
noise: 0.01      # of the sensor, as a share of full scale
covered: 0.0     # the share of grids in which one cell is hidden
realtime: false  # deliver frames no faster than a camera would
