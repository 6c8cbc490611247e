# @package model
_target_: nvs.models.GraphNet
brings: {dataset: mnist_5k, hardware: event_sim}
window: 0.03      # seconds of each recording
views: 16         # random windows, each with its own sampling, kept for each training recording
hop: null         # acquire: seconds between windows; null for the window's length
box: null         # k: the most events in a sampling box; null for the layout's, which is 8 unless it says otherwise
time_unit: 1.0e-3 # seconds that count as 1, in the distance and in the boxes
radius: 3.0       # nodes are joined below this distance: sqrt(alpha (dx^2 + dy^2) + beta dt^2)
alpha: 1.0
beta: 0.5e-5
neighbours: 32    # the most for each node
conv: spline      # spline, gcn, cheb, monet or gin
kernel: 5         # spline: control points a side; cheb: polynomials; monet: Gaussians
residual: false
activation: relu  # the paper's; its authors' code has elu
dropout: 0.5
scale: 0.95       # augmentation: the smallest scale, and the largest turn
degrees: 10.0
layout: null      # one of those below; null for the one whose sensor is nearest in area
layouts:          # nodes: the most in a graph; cells: of the pooling after each stage, in pixels
  small: {sensor: [34, 34], nodes: 256, cells: [[2, 2], [4, 4], [7, 7]], widths: [32, 64, 128], dense: 128}
  cars:           # 30 ms hold so few events that boxes of 8 would leave most nodes without an edge
    {sensor: [120, 100], nodes: 512, box: 1, cells: [[10, 10], [20, 20], [40, 40], [60, 50]], widths: [64, 128, 256, 512], dense: 1024}
  dvs128:
    {sensor: [128, 128], nodes: 2048, cells: [[4, 4], [6, 6], [20, 20], [32, 32]], widths: [64, 128, 256, 512], dense: 1024}
  davis240:
    {sensor: [240, 180], nodes: 2048, cells: [[4, 3], [16, 12], [30, 23], [60, 45]], widths: [64, 128, 256, 512], dense: 1024}
schedule:
  epochs: 150
  batch_size: 64
  learning_rate: 1.0e-3
  decay: steps
  drops: [0.4, 0.733]
  cpu: {epochs: 24, batch_size: 32, decay: cosine}
