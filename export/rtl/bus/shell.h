// The bus shell: the top level that puts the core on a bus. The RTL, the driver, the benches and
// the synthesis scripts are all written from this one description of it.
#pragma once

#include "export/folder/files.h"
#include "export/rtl/bus/top_pin.h"
#include "export/schedule/schedule.h"

enum { MAX_SHELL_PORTS = 128 }; // inputs, and outputs: the room for them in the register map

typedef struct {
    const Port *port;
    bool is_output;
    bool is_paced;        // an output whose frames wait for those of the first input to begin
    int index;            // among the inputs or the outputs
    int lanes, code_bits; // of the core's stream
    int lane_bits;  // on the dneuro bus: of each channel on the pins, at least those of a code
    int beat_bytes; // on the bus
    int64_t beats;  // on the bus, per frame
    // Signals of the top level. `keep` and `last` are NULL on the dneuro bus.
    const char *valid, *ready, *data, *keep, *last;
} ShellPort;

typedef struct {
    const Schedule *schedule;
    const char *name;
    const char *macro; // the name in capitals
    Bus bus;
    bool loadable_weights;
    bool has_state;  // that lasts from frame to frame
    int data_length; // G_DATA_LENGTH if the top level has generics, else 0
    int input_count, output_count;
    ShellPort *ports; // the inputs, then the outputs
    GArray *pins;     // TopPin: the clock, the active-low reset, then the others
    GStringChunk *texts;

    // Known once the core has been written.
    uint32_t build_hash;
    int64_t weight_words; // that the core's load port takes
} Shell;

// `graph` and `schedule` must outlive the result.
Shell *shell_new(const Graph *graph, const Schedule *schedule, GError **error);
void shell_free(Shell *shell);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shell, shell_free)

static inline int shell_port_count(const Shell *shell) {
    return shell->input_count + shell->output_count;
}

static inline const TopPin *shell_pin(const Shell *shell, guint index) {
    return &g_array_index(shell->pins, TopPin, index);
}

static inline bool shell_uses_dram(const Shell *shell) {
    return shell->schedule->uses_dram;
}

// As far as the design uses it: without DRAM, it has no ports.
static inline const Dram *shell_dram(const Shell *shell) {
    return &shell->schedule->shared.engine.dram;
}

// The ports of the AXI4-Lite slave and the interrupt; ends with a NULL name.
extern const TopPin shell_register_pins[];

// Of one sample, at all ports.
int64_t shell_sample_bytes(const Shell *shell);

// A working design is never silent at all its ports, those to the DRAM included, for this many
// cycles.
int64_t shell_quiet_cycles(const Shell *shell);

// Adds rtl/NAME.v and the templates that it uses to `files` and `sources`, as write_core
// does.
void shell_emit(const Shell *shell, Files *files, GPtrArray *sources);

// The file that the loader takes (hw/bus/o2h_loader.sv), for the weights from write_core.
GBytes *shell_weight_blob(const Shell *shell, const GByteArray *weights);
