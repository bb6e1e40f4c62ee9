import subprocess
import sys

for name in sys.argv[1:] or ("chat", "detection", "false_alarms", "speed", "catalogue_speed"):
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"bench.{name}"], check=True)
