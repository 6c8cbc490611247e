# Harder simulated ships: modulated cavitation noise, drifting and fading lines, and new vessels in the test.
_target_: lofar.simulated.Ships
snr: -12.0        # dB: the power of all the lines over that of the white noise from 0 to 1 kHz
spread: 4.0       # each sample's SNR lies within this many dB of it
samples: 300      # of each class for training, a tenth of which validate; the test has a third as many
vessels: 100      # in each class, of which a quarter are heard only in the test
drift: 0.005      # relative deviation of the engine's speed
fading: 4.0       # dB of deviation of each line
broadband: 8.0    # dB of cavitation noise over the lines
modulation: 0.5   # its depth at the blade rate; at the shaft rate, 0.6 of that
kinds:            # ranges of shaft turns a second, and in Hz of the engine's firing and the noise's peak
  cargo: {shaft: [1.4, 2.2], blades: [4, 5], firing: [25, 45], peak: [80, 200]}
  passenger: {shaft: [2.4, 4.0], blades: [4, 5], firing: [55, 90], peak: [120, 300]}
  tanker: {shaft: [1.0, 1.7], blades: [4, 5], firing: [15, 30], peak: [60, 150]}
  tug: {shaft: [3.5, 6.0], blades: [3, 4], firing: [80, 130], peak: [150, 400]}
