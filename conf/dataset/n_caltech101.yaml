# N-Caltech101 (Orchard et al. 2015): 101 kinds of object on a screen, seen in three saccades.
defaults: [_event_set, _self_]
folder: n_caltech101
pattern: (?P<label>[^/]+)/image_\d+\.bin
example: Caltech101/accordion/image_0001.bin
total: 8709
sensor: [240, 180]
symmetries: [x]
archives:
  Caltech101:
    url: https://data.mendeley.com/public-files/datasets/cy6cvx3ryv/files/36b5c52a-b49d-4853-addb-a836a8883e49/file_downloaded
    checksum: md5:66201824eabb0239c7ab992480b50ba3
