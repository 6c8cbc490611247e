defaults: [disk_sim, _self_]
_target_: faulty_rig.Faulty
