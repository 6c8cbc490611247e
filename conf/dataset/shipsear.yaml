# ShipsEar (Santos-Domínguez et al. 2016): 90 recordings in its classes A to E.
defaults: [_sound_files, _self_]
_target_: lofar.datasets.ShipsEar
