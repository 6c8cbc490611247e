# Wang et al.'s simulation: steady lines below 1 kHz, with random phases, in white noise.
_target_: lofar.simulated.Tones
snr: -20.0        # dB: the power of all the lines over that of the noise from 0 to 1 kHz
spread: 0.0       # each sample's SNR lies within this many dB of it
samples: 1300     # of each class for training, a tenth of which validate; the test has a third as many
lines:            # Hz, all equally strong
  a: [60, 120, 180, 240]
  b: [110, 220, 330, 440]
  c: [150, 350, 600, 850]
  d: [400, 425, 700, 780]
