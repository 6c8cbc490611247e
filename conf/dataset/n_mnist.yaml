# N-MNIST (Orchard et al. 2015): MNIST on a screen, seen by an event camera in three saccades.
defaults: [_event_set, _self_]
folder: n_mnist
pattern: (?P<part>train|test)/(?P<label>\d)/[^/]+\.bin
example: Train/5/00001.bin
total: 70000
sensor: [34, 34]
archives:
  train:
    url: https://data.mendeley.com/public-files/datasets/468j46mzdv/files/39c25547-014b-4137-a934-9d29fa53c7a0/file_downloaded
    checksum: md5:20959b8e626244a1b502305a9e6e2031
  test:
    url: https://data.mendeley.com/public-files/datasets/468j46mzdv/files/05a4d654-7e03-4c15-bdfa-9bb2bcbea494/file_downloaded
    checksum: md5:69ca8762b2fe404d9b9bad1103e97832
