"""What the benchmarks share: CPU time and memory of a command, and the table of results."""
import json
import os
import random
import statistics
import subprocess
import threading
from collections import namedtuple
from pathlib import Path

from support.tools import built, environment, need, run

ROUNDS = 3
STEADY_SECONDS = 8
TIME_LIMIT = 900
Cost = namedtuple("Cost", "seconds output")
missed = []  # the cases that have missed their targets


def cost_once(command, **variables):
    """User and system time of the command and its children."""
    with open("output", "w+", errors="replace") as output:
        process = subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL,
                                   stdout=output, stderr=subprocess.STDOUT,
                                   env=environment(**variables))
        timer = threading.Timer(TIME_LIMIT, process.kill)
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        timer.cancel()
        process.returncode = status
        output.seek(0)
        text = output.read()
    assert status == 0, f"{command}\n{text}"
    return Cost(usage.ru_utime + usage.ru_stime, text)


def cost(command, rounds=ROUNDS, **variables):
    """The median of several rounds, or one that is long enough to be steady."""
    costs = [cost_once(command, **variables)]
    if costs[0].seconds < STEADY_SECONDS:
        costs += [cost_once(command, **variables) for _ in range(rounds - 1)]
    return Cost(statistics.median(each.seconds for each in costs), costs[-1].output)


def cost_of_call(call):
    """User and system time of the programs that it runs and waits for."""
    before = os.times()
    output = call()
    after = os.times()
    return Cost(after.children_user + after.children_system -
                before.children_user - before.children_system, output)


def figures(program, *arguments, words="", **variables):
    """What one of the benchmarks' own programs prints."""
    result = run([built(f"bench/{program}"), *arguments], timeout=TIME_LIMIT, JITSYM=words,
                 **variables)
    for dump in Path().glob("*.dump"):
        dump.unlink()
    return json.loads(result.stdout)


def medians_in_turn(measures, rounds):
    """The cases take turns in random order: each pays for the pages that the last gave back."""
    results = [[] for _ in measures]
    for _ in range(rounds):
        for index in random.sample(range(len(measures)), len(measures)):
            results[index].append(measures[index]())
    return [statistics.median(column) for column in results]


def peak_megabytes(command, **variables):
    """Through GNU time, since a child of ours would start with our own peak as its own."""
    run([need("time"), "--format=%M", "--output=peak", "timeout", TIME_LIMIT, *command],
        timeout=None, **variables)
    return int(Path("peak").read_text()) / 1024


def show(case, value, unit, at_most=None, at_least=None, detail=""):
    verdict = ""
    if at_most is not None:
        verdict = f"target <= {at_most:g}: {'met' if value <= at_most else 'MISSED'}"
    if at_least is not None:
        verdict = f"target >= {at_least:g}: {'met' if value >= at_least else 'MISSED'}"
    if verdict.endswith("MISSED"):
        missed.append(case)
    print(f"{case:<62}{value:>9.2f} {unit:<7}{verdict:<25}{detail}", flush=True)


def show_ratio(case, first, second, **target):
    show(case, first.seconds / second.seconds, "times", **target,
         detail=f"{first.seconds:.3f} s / {second.seconds:.3f} s")
