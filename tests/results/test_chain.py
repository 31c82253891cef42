"""A beacon whose secret key is known, so that tests can sign any round without a network."""

from dataclasses import replace

from py_arkworks_bls12381 import G2Point, Scalar

from scoring.results import QUICKNET, Beacon
from scoring.results.beacon import message_point

SECRET = Scalar(20300131)
TEST_CHAIN = replace(QUICKNET, hash="7e57" * 16, public_key=(G2Point() * SECRET).to_compressed_bytes().hex())

REAL_SIGNATURES = {
    1000: "b44679b9a59af2ec876b1a6b1ad52ea9b1615fc3982b19576350f93447cb1125e342b73a8dd2bacbe47e4b6b63ed5e39",
    657413: "b713718a38ae728dfd477991af2822e08d2f305e47718cef9f7848ce4050e7be"
    "41076862b98fad56e91a6b85b89cd97b",
}


def sign(round):
    return (message_point(round) * SECRET).to_compressed_bytes().hex()


def test_the_test_chain_signs_rounds_of_its_own():
    assert Beacon(TEST_CHAIN, 5).randomness(sign(5)) != Beacon(TEST_CHAIN, 6).randomness(sign(6))
