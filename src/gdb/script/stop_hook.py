"""gdb prints where it stopped before Python hears of the stop. Only hook-stop runs earlier."""
import gdb

HOOK_LINE = "python jitsym_helper.before_stop()"


def install_stop_hook() -> None:
    """Goes before what the user has put there."""
    body = ""
    if "hook-stop" in gdb.execute("complete hook-stop", to_string=True).split():
        body = gdb.execute("show user hook-stop", to_string=True).partition("\n")[2]
    if "jitsym_helper.before_stop()" in body:
        return
    confirm = "on" if gdb.parameter("confirm") else "off"
    gdb.execute(f"set confirm off\ndefine hook-stop\n{HOOK_LINE}\n{body.rstrip()}\nend\n"
                f"set confirm {confirm}", to_string=True)
