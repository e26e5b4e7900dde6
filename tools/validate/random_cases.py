#!/usr/bin/env python3
"""Prints a seeded random scenario, as JSON: `random_cases.py shared 7` or `random_cases.py training 7`.

shared    Two jobs on a small fabric. Job 0's time is compared between the engines.
training  One heavily contended training job. Its step is compared between the default tolerance and none.
"""
import json
import random
import sys


def shared(seed: int) -> dict[str, object]:
    r = random.Random(seed)
    levels = r.choice(
        [
            [{"down": 8, "up": 8}, {"down": 8}],
            [{"down": 8, "up": 4}, {"down": 8}],
            [{"down": 4, "up": 4}, {"down": 4, "up": 4}, {"down": 4}],
            [{"down": 4, "up": 4}, {"down": 4, "up": 2}, {"down": 4}],
        ]
    )
    ecmp = {"transport": "roce", "routing": "ecmp"}
    network = r.choice(
        [
            ecmp,
            ecmp,
            {"transport": "roce", "routing": "adaptive"},
            {"transport": "infiniband", "routing": "ftree"},
            {"transport": "infiniband", "routing": "adaptive"},
            {"transport": "ultra_ethernet"},
            dict(ecmp, packet={"congestion_control": "dcqcn"}),
        ]
    )
    victim = r.choice(
        [
            {"collective": {"op": "allreduce", "size": "32MB", "ranks": 32}},
            {"collective": {"op": "alltoall", "size": "32MB", "ranks": 32}},
            {"traffic": {"pattern": "permutation", "size": "20MB", "ranks": 32}},
        ]
    )
    other = r.choice(
        [
            {"traffic": {"pattern": "incast", "size": "20MB", "ranks": 16, "repeat": True}},
            {"traffic": {"pattern": "permutation", "size": "20MB", "ranks": 32, "repeat": True}},
            {"collective": {"op": "alltoall", "size": "128MB", "ranks": 32}},
        ]
    )
    return {
        "seed": seed,
        "diagnose": False,
        "fabric": {"hosts": 64, "host": {"gpus": 1, "nics": 1, "nic_speed": "400G"}, "levels": levels},
        "network": network,
        "jobs": [dict(job, placement="random") for job in (victim, other)],
    }


def training(seed: int) -> dict[str, object]:
    r = random.Random(seed)
    gpus = r.choice([256, 512])
    dense = {
        "model": r.choice(["llama3-70b", "llama3-8b"]),
        "tp": 8,
        "pp": r.choice([2, 4]),
        "sequence": r.choice([2048, 8192]),
        "global_batch": gpus // r.choice([2, 4, 8]),
    }
    experts = {
        "model": "qwen3-30b",
        "pp": r.choice([2, 4]),
        "ep": r.choice([16, 32]),
        "sequence": 4096,
        "global_batch": gpus,
    }
    context = {
        "model": "llama3-8b",
        "tp": r.choice([2, 4]),
        "cp": r.choice([4, 8]),
        "pp": r.choice([1, 2]),
        "sequence": 32768,
        "global_batch": gpus // 8,
    }
    return {
        "diagnose": False,
        "fabric": {
            "gpus": gpus,
            "host": "dgx-h100",
            "switch": {"ports": r.choice([16, 32, 64]), "port_speed": "400G"},
            "rails": r.choice([1, 8]),
            "oversubscription": r.choice([1, 3, 7]),
        },
        "network": {
            "transport": "roce",
            "routing": r.choice(["ecmp", "ecmp", "ecmp", "spray", "adaptive"]),
            "queue_pairs": r.choice([1, 4]),
        },
        "faults": r.choice([[], [], [{"random_links": "2%"}]]),
        "jobs": [
            {
                "training": [dense, experts, context][seed % 3],
                "placement": r.choice(["random", "random", "packed"]),
            }
        ],
    }


if __name__ == "__main__":
    print(json.dumps({"shared": shared, "training": training}[sys.argv[1]](int(sys.argv[2]))))
