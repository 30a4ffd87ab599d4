import numpy as np

from grader.sandbox.protocol.arguments import Packer, Unpacker


def copied(value):
    return Unpacker(Packer(lambda other: None).pack(value), lambda kind, number: (kind, number)).load()


def test_a_read_only_array_arrives_as_an_ordinary_one():
    array = np.arange(3.0)
    array.flags.writeable = False
    assert copied(array).flags.writeable


def test_a_generator_crosses_as_a_new_seed_each_time():
    rng = np.random.default_rng(0)
    first, second = copied(rng), copied(rng)
    assert first[0] == second[0] == "seed"
    assert first != second
    assert copied(np.random.default_rng(0)) == first
