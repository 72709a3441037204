#include "export/folder/disk.h"

#include <ftw.h>
#include <glib.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>

static const int held_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGXFSZ};
static struct sigaction earlier_actions[G_N_ELEMENTS(held_signals)];
static int hold_depth;
static atomic_int noted_signal;

static void note_signal(int number) {
    if (number != SIGXFSZ)
        noted_signal = number;
}

// A signal mask would not do: the signal would go to one of OpenMP's threads.
void interrupts_hold(void) {
    if (hold_depth++)
        return;
    struct sigaction note = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < G_N_ELEMENTS(held_signals); i++) {
        sigaction(held_signals[i], NULL, &earlier_actions[i]);
        if (earlier_actions[i].sa_handler != SIG_IGN) // as under nohup
            sigaction(held_signals[i], &note, NULL);
    }
}

void interrupts_release(void) {
    if (--hold_depth)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(held_signals); i++)
        sigaction(held_signals[i], &earlier_actions[i], NULL);
    int number = atomic_exchange(&noted_signal, 0);
    if (number)
        (void)raise(number);
}

bool interrupt_is_pending(void) {
    return noted_signal != 0;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *position G_GNUC_UNUSED) {
    (void)remove(path);
    return 0;
}

void remove_tree(const char *path) {
    enum { OPEN_FOLDERS = 16 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
