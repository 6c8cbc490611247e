# A single-pixel rig that its maker's software drives: `export` its pictures, then `eval input=` its trace.
defaults: [_rig, _self_]
_target_: spc.rig.Rig
