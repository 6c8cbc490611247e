# A ViALUX DMD and an NI DAQ, as in the single-pixel paper. Needs the vialux and ni extras.
defaults: [_rig, _self_]
_target_: spc.vialux_ni.VialuxNi
block: 0.01          # NI advises at most 100 reads a second
alp_version: "4.3"
lib_dir: null        # the folder of ViALUX's library, if it is not found
device: Dev1
detector: ai0
synch_input: ai1     # null where the DMD's synch output is not wired
counter: ctr0        # the motor's PWM; null to leave the motor alone
enable_line: null    # such as port0/line0. Without one the disk turns on after a run, as 0 % duty is not "off"
pwm_frequency: 20.0e+3
duties: [0, 0.2, 0.4]          # the paper's motor: measure your own
speeds: [1.364, 2.450, 4.926]
spin_up: 3
