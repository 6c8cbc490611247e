# N-CARS (Sironi et al. 2018): cars and background, as 100 ms crops from a driving car.
defaults: [_event_set, _self_]
folder: n_cars
pattern: n-cars_(?P<part>train|test)/(?P<label>cars|background)/[^/]+\.dat
example: n-cars_train/cars/obj_004397_td.dat
total: 24029
source: https://www.prophesee.ai/2018/03/13/dataset-n-cars/
sensor: [120, 100]
cropped: true
symmetries: [x, time, contrast]
