"""What gdb shows of a guest's stack and variables, in a form that two debuggers can agree on."""
import re
from collections import namedtuple

from support.oracle import both_ways

Stop = namedtuple("Stop", "frames values host_frames")
INSPECTED_FRAMES = 6
SHOW_STOP = f"""set print entry-values no
set print frame-arguments none
set print symbol off
set print elements 24
set print static-members off
python
import re
def show_stop():
    text = gdb.execute("bt", to_string=True)
    print("@stop", text, sep="\\n", end="")
    guest = re.split(r"^#.* in <", text, flags=re.M)[0]
    for number in re.findall(r"^#(\\d+)", guest, re.M)[:{INSPECTED_FRAMES}]:
        gdb.execute("frame " + number, to_string=True)
        print("@frame", gdb.execute("info args", to_string=True), sep="\\n", end="")
        gdb.execute("info locals")
end"""
UNTIL_THE_END = ["continue", "while $_isvoid($_exitcode)", "python show_stop()", "continue", "end"]
UNAVAILABLE = re.compile(r"<optimized out>|<error[^>]*>|<unavailable>")


def frames_in(text):
    """(function, place) of each line of a backtrace."""
    lines = re.findall(r"^#\d+ +(?:0x\w+ in )?(.*)", text, re.M)
    found = [re.fullmatch(r"(.*) \([^()]*\)(?: at (?:\S*/)?(\S+))?(?: from .*)?", line)
             for line in lines]
    return [(each[1], each[2]) for each in found if each]


def stops_in(output):
    stops = []
    for text in output.split("@stop\n")[1:]:
        backtrace, *inspected = text.split("@frame\n")
        frames = frames_in(backtrace)
        end = next((at for at, frame in enumerate(frames) if frame[0].startswith("<")), len(frames))
        values = [re.findall(r"^(\w+) = (.*)", each.partition("\n\n")[0], re.M)
                  for each in inspected]
        stops.append(Stop(frames[:end], values, [name for name, _ in frames[end:]]))
    return stops


def stops_both_ways(places, guest, **options):
    """[(the oracle's stop, ours)] at the first run of each place."""
    script = [SHOW_STOP, *(f"tbreak {place}" for place in places), *UNTIL_THE_END]
    truth, ours = map(stops_in, both_ways(script, guest, **options))
    return list(zip(truth, ours, strict=True))


class Tally:
    """Compares our values with those that the oracle has."""

    def __init__(self):
        self.equal, self.lost, self.wrong = 0, [], []

    def add(self, truth, ours):
        for frame, true_values, our_values in zip(truth.frames, truth.values, ours.values):
            assert [name for name, _ in our_values] == [name for name, _ in true_values], frame
            for (name, true_value), (_, value) in zip(true_values, our_values):
                if true_value == value:
                    self.equal += not UNAVAILABLE.fullmatch(value)
                else:
                    pattern = ".*".join(map(re.escape, UNAVAILABLE.split(value)))
                    kind = self.lost if re.fullmatch(pattern, true_value) else self.wrong
                    kind.append((frame, name, true_value, value))

    def share_that_is_there(self):
        return self.equal / (self.equal + len(self.lost))
