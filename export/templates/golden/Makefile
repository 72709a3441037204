# `make` builds the emulator, and `make run` scores the samples in ../sim with it.
CFLAGS = -O2

emulator: $(wildcard *.c *.h)
	$(CC) -std=c11 $(CFLAGS) -o $@ $(filter %.c,$^)

run: emulator
	./emulator

clean:
	rm -f emulator

.PHONY: run clean
