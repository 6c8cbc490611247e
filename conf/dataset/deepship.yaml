# DeepShip (Irfan et al. 2021): cargo ships, passenger ships, tankers and tugs, with vessels from its metafiles.
defaults: [_sound_files, _self_]
_target_: lofar.datasets.DeepShip
