# MNIST-DVS (Serrano-Gotarredona and Linares-Barranco): digits that move on a screen before a DVS128.
defaults: [_event_set, _self_]
folder: mnist_dvs
pattern: mnist_(?P<label>\d)_scale04_\d+\.aedat  # one scale only: the others repeat the same digits
example: grabbed_data0/scale4/mnist_0_scale04_0001.aedat
total: 10000
sensor: [128, 128]
archives:
  grabbed_data0:
    url: http://www2.imse-cnm.csic.es/caviar/MNIST_DVS/grabbed_data0.zip
    checksum: sha256:4263ec792b86015b52533d0a34970b7d0fbf26d3245e5a705515021050165b65
  grabbed_data1:
    url: http://www2.imse-cnm.csic.es/caviar/MNIST_DVS/grabbed_data1.zip
    checksum: sha256:aad599ba4c96c9ed4484adaf4c0a49138d87a7ff4b1ff759f999f46b04ecf620
  grabbed_data2:
    url: http://www2.imse-cnm.csic.es/caviar/MNIST_DVS/grabbed_data2.zip
    checksum: sha256:872089b93263c7cf9a7f5d105df4bccf00b7c600a7c7ee960f453559e4718e36
  grabbed_data3:
    url: http://www2.imse-cnm.csic.es/caviar/MNIST_DVS/grabbed_data3.zip
    checksum: sha256:82b120d031af135b3006d17c07a861508bb2c98e3919d41d2556fd20f6dbe7c7
  grabbed_data4:
    url: http://www2.imse-cnm.csic.es/caviar/MNIST_DVS/grabbed_data4.zip
    checksum: sha256:4e0f87859743233e0f587f963c7a05931cf61cd4f26b647abf02794a4651673c
  grabbed_data5:
    url: http://www2.imse-cnm.csic.es/caviar/MNIST_DVS/grabbed_data5.zip
    checksum: sha256:d11345b2d282367f2836e9ba94fe1bfd3bbc707094d15298364bf9c905ed43b3
  grabbed_data6:
    url: http://www2.imse-cnm.csic.es/caviar/MNIST_DVS/grabbed_data6.zip
    checksum: sha256:9144d1f80d6e5e2ddd5ebcc5e98ea33b50974c54776ecd800dcd86b06196ed3d
  grabbed_data7:
    url: http://www2.imse-cnm.csic.es/caviar/MNIST_DVS/grabbed_data7.zip
    checksum: sha256:b498053366b6b6ab979ac3dedbbc4417041e203569ecac8287cf018e9836ce67
  grabbed_data8:
    url: http://www2.imse-cnm.csic.es/caviar/MNIST_DVS/grabbed_data8.zip
    checksum: sha256:dbce305d64f9f2bda87dae58966289e0070102f56ef1506b2f5c27f9e86b947d
  grabbed_data9:
    url: http://www2.imse-cnm.csic.es/caviar/MNIST_DVS/grabbed_data9.zip
    checksum: sha256:c9d9087a1db0b4e4af1904b3481c8d9bdc8fb6b4ea757d51d4b0c6341b8dd280
