# Your own WAV or FLAC files: dataset.path= a folder of CLASS/[VESSEL/]FILE, or a CSV of path, label and group.
defaults: [_sound_files, _self_]
_target_: lofar.datasets.AudioFolder
