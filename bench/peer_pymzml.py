"""Usage: peer_pymzml.py FILE [SCAN]. Decodes every spectrum with pymzml, or just one."""

import sys

import pymzml


def main() -> None:
    # Naming a vocabulary that pymzml ships keeps it from looking for one online.
    run = pymzml.run.Reader(sys.argv[1], obo_version="4.1.79")
    spectra = [run[int(sys.argv[2])]] if len(sys.argv) > 2 else run
    total = 0.0
    for spectrum in spectra:
        _ = spectrum.ms_level, spectrum.scan_time, spectrum.mz
        total += float(spectrum.i.sum())
    print(total)


if __name__ == "__main__":
    main()
