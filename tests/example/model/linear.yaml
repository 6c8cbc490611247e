_target_: linear.Linear
brings: {dataset: mnist_5k, hardware: none}
dropout: 0.1
schedule: {epochs: 3, batch_size: 100, learning_rate: 0.01}
