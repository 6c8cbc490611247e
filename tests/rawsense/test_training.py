import keras
import numpy as np
import pytest

from hw.errors import UserError
from rawsense.backend import load_model, predict
from rawsense.data.base import Split
from rawsense.schedule import Schedule, Trainer
from rawsense.training import fit, learning_rate

X = np.random.default_rng(0).normal(size=(64, 4)).astype(np.float32)
DATA = Split(X, (X[:, 0] > 0).astype(int))
SCHEDULE = Schedule(epochs=4, batch_size=16, learning_rate=0.05, decay="cosine", compile=False)


def train(folder, scores, data=DATA):
    keras.utils.set_random_seed(0)
    model = keras.Sequential([keras.Input((4,)), keras.layers.Dropout(0.3), keras.layers.Dense(2)])
    weights = []

    def validate():
        weights.append(model.get_weights())
        return scores.pop(0)

    folder.mkdir(exist_ok=True)
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    return fit(model, data, SCHEDULE, loss=loss, validate=validate, folder=folder), model, weights


def test_resuming_keeps_optimiser_schedule_and_random_state(tmp_path):
    unbroken, model, _ = train(tmp_path / "a", [0.1, 0.2, 0.3, 0.4])
    with pytest.raises(IndexError):
        train(tmp_path / "b", [0.1, 0.2])
    resumed, again, epochs = train(tmp_path / "b", [0.3, 0.4])
    assert len(epochs) == 2
    np.testing.assert_array_equal(resumed.arrays["history/loss"], unbroken.arrays["history/loss"])
    np.testing.assert_array_equal(again.get_weights()[0], model.get_weights()[0])


def test_the_best_validated_epoch_is_kept(tmp_path):
    _, model, weights = train(tmp_path, [0.1, 0.9, 0.3, 0.4])
    np.testing.assert_array_equal(model.get_weights()[0], weights[1][0])
    np.testing.assert_allclose(predict(model, X[:37], 16), X[:37] @ weights[1][0] + weights[1][1], atol=1e-5)


def test_a_nan_loss_fails(tmp_path):
    with pytest.raises(UserError, match="loss became nan"):
        train(tmp_path, [0.5], Split(X * np.nan, DATA.y))


def test_learning_rates():
    inv = learning_rate(Schedule(epochs=1, batch_size=1, learning_rate=0.01, decay="inv"), 100)
    assert float(inv(10_000)) == pytest.approx(0.01 * 2**-0.75)
    steps = learning_rate(Schedule(epochs=1, batch_size=1, learning_rate=1, decay="steps", drops=[0.4, 0.7]), 100)
    assert [float(steps(step)) for step in (0, 50, 99)] == pytest.approx([1, 0.1, 0.01])


def test_only_a_cpu_shortens_the_published_schedule():
    schedule = Schedule(epochs=150, batch_size=1, learning_rate=1, cpu={"epochs": 10})
    cases = [(Trainer(), False), (Trainer(), True), (Trainer(full=True), False), (Trainer(epochs=3), True)]
    assert [trainer.resolve(schedule, gpu=gpu).epochs for trainer, gpu in cases] == [10, 150, 150, 3]


def test_a_model_file_with_code_is_refused(tmp_path):
    keras.Sequential([keras.Input((1,)), keras.layers.Lambda(lambda x: x + 1)]).save(tmp_path / "model.keras")
    with pytest.raises(UserError, match="not a model"):
        load_model(tmp_path / "model.keras")
