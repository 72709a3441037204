#include "export/rtl/bus/registers.h"

typedef enum { READ, READ_WRITE, WRITE, STICKY, PUSH, POP } Access;
static const char *const access_names[] = {
    [READ] = "read",   [READ_WRITE] = "read, write",
    [WRITE] = "write", [STICKY] = "read, write 1 to clear",
    [PUSH] = "write",  [POP] = "read",
};

typedef enum { ONCE, PER_INPUT, PER_OUTPUT } Copies;
typedef enum { ALWAYS, IF_LOADABLE, IF_MEMORY_MAPPED, IF_DRAM } Presence;

enum { MAX_FIELDS = 7 };

typedef struct {
    int offset;
    const char *name;
    Access access;
    const char *description;
    BitField fields[MAX_FIELDS + 1]; // ends with a width of 0
    Copies copies;
    Presence presence;
    int dram_fields;       // so many of the last fields exist only in a design with DRAM
    int state_fields;      // the same for a design with state
    const char *locked_by; // a wire; while it is high, writes are ignored
} Register;

#define WHOLE_WORD .fields = {{NULL, 0, 32, NULL}}

static const Register registers[] = {
    {0x00, "ID", READ, "0x4F324857, which spells O2HW", WHOLE_WORD},
    {0x04, "BUILD", READ, "hash of this build", WHOLE_WORD},
    {0x08, "SCRATCH", READ_WRITE, "no effect; tests the bus", WHOLE_WORD},
    {0x0C, "COMMAND", WRITE, "a 1 starts the action",
     .fields = {{"RESET", 0, 1, "drop all frames, and clear the counters and state; weights stay"},
                {"CLEAR_STATE", 1, 1, "with state: let the frames inside finish, then reset"}},
     .state_fields = 1},
    {0x10, "CONFIG", READ_WRITE, "settings",
     .fields = {{"UNFRAMED", 0, 1, "ignore TLAST and TKEEP of the inputs, and count beats"}}},
    {0x14, "STATUS", READ, "state of the core",
     .fields = {{"READY", 0, 1, "out of reset, with its weights"},
                {"BUSY", 1, 1, "a frame is inside"},
                {"LOAD_FAILED", 2, 1, "the weight blob was damaged or of another build"},
                {"RESETTING", 3, 1, "a reset is under way, or CLEAR_STATE waits to start one"},
                {"QUIET", 4, 1, "with DRAM: no burst is open"}},
     .dram_fields = 1},
    {0x18, "EVENTS", STICKY, "what has happened since it was cleared",
     .fields = {{"FRAME_DONE", 0, 1, "a frame has left all outputs"},
                {"SHORT_FRAME", 1, 1, "an input packet ended early"},
                {"LONG_FRAME", 2, 1, "an input packet ran on"},
                {"DATA_LOST", 3, 1, "a data register was used when it was not READY"},
                {"BUS_ERROR", 4, 1, "with DRAM: a burst was answered with an error"},
                {"BAD_PROGRAM", 5, 1, "with DRAM: an instruction failed its check"},
                {"BAD_WEIGHTS", 6, 1, "with DRAM: weights or constants failed their check"}},
     .dram_fields = 3},
    // Users see one number here, since the first field has no name.
    {0x1C, "INTERRUPTS", READ_WRITE, "the bits of EVENTS that raise irq",
     .fields = {{NULL, 0, 4, NULL}, {"ENGINE", 4, 3, NULL}}, .dram_fields = 1},
    {0x20, "FRAMES_IN", READ, "frames that have entered all inputs", WHOLE_WORD},
    {0x24, "FRAMES_OUT", READ, "frames that have left all outputs", WHOLE_WORD},
    {0x28, "CYCLES", READ, "cycles spent BUSY", WHOLE_WORD},
    {0x30, "LOAD", WRITE, "with loadable weights",
     .fields = {{"START", 0, 1, "stop taking frames and expect the blob"}},
     .presence = IF_LOADABLE},
    {0x34, "LOAD_DATA", PUSH, "with loadable weights: the next word of the blob", WHOLE_WORD,
     .presence = IF_LOADABLE},
    {0x3C, "ENGINE", READ_WRITE, "with DRAM",
     .fields = {{"ENABLE", 0, 1, "the buffer holds the blob; until then the core is in reset"}},
     .presence = IF_DRAM},
    {0x40, "DRAM_LOW", READ_WRITE,
     "with DRAM: the buffer's bus address, a multiple of 4,096; fixed while enabled", WHOLE_WORD,
     .presence = IF_DRAM, .locked_by = "engine_enable"},
    {0x44, "DRAM_HIGH", READ_WRITE, "with DRAM: bits 63:32 of that address", WHOLE_WORD,
     .presence = IF_DRAM, .locked_by = "engine_enable"},
    {0x200, "INPUT", READ, "state of an input",
     .fields = {{"BEATS", 0, 31, "beats of the current frame so far"},
                {"READY", 31, 1, "it can take a beat"}},
     .copies = PER_INPUT},
    {0x400, "OUTPUT", READ, "state of an output",
     .fields = {{"BEATS", 0, 31, "beats of the current frame so far"},
                {"READY", 31, 1, "it offers a beat"}},
     .copies = PER_OUTPUT},
    {0x600, "INPUT_DATA", PUSH, "on the memory-mapped bus: the next four bytes of an input",
     WHOLE_WORD, .copies = PER_INPUT, .presence = IF_MEMORY_MAPPED},
    {0x800, "OUTPUT_DATA", POP, "on the memory-mapped bus: the next four bytes of an output",
     WHOLE_WORD, .copies = PER_OUTPUT, .presence = IF_MEMORY_MAPPED},
    {0},
};

// How many of the register the design has.
static int copies_in(const Shell *shell, const Register *reg) {
    if (shell->bus == BUS_DNEURO || (reg->presence == IF_LOADABLE && !shell->loadable_weights) ||
        (reg->presence == IF_MEMORY_MAPPED && shell->bus != BUS_MEMORY_MAPPED) ||
        (reg->presence == IF_DRAM && !shell_uses_dram(shell)))
        return 0;
    if (reg->copies == ONCE)
        return 1;
    return reg->copies == PER_INPUT ? shell->input_count : shell->output_count;
}

// How many of the register's fields the design has, or for NULL any design.
static int fields_in(const Shell *shell, const Register *reg) {
    int count = 0;
    while (reg->fields[count].width)
        count++;
    if (shell && !shell_uses_dram(shell))
        count -= reg->dram_fields;
    if (shell && !shell->has_state)
        count -= reg->state_fields;
    return count;
}

// The same for those that users see.
static int named_fields_in(const Shell *shell, const Register *reg) {
    return reg->fields[0].name ? fields_in(shell, reg) : 0;
}

static char *wire_name(const Register *reg, const BitField *field) {
    g_autofree char *name = g_strjoin("_", reg->name, field->name, NULL);
    return g_ascii_strdown(name, -1);
}

static bool is_readable(const Register *reg) {
    return reg->access != WRITE && reg->access != PUSH;
}

// REGISTER_written or REGISTER_read has a bit for each copy, high in the cycle after the bus's
// pulse.
static void append_strobes(GString *verilog, const Register *reg, int copies, bool is_write) {
    g_autofree char *name = g_ascii_strdown(reg->name, -1);
    const char *suffix = is_write ? "written" : "read";
    g_string_append_printf(verilog, "  reg [%d:0] %s_%s;\n", copies - 1, name, suffix);
    for (int copy = 0; copy < copies; copy++)
        g_string_append_printf(verilog, "  always @(posedge aclk) %s_%s[%d] <= %s == 12'h%03X;\n",
                               name, suffix, copy,
                               is_write ? "bus_write && write_offset" : "bus_read && read_offset",
                               reg->offset + 4 * copy);
}

// A field that holds what is written to it, byte by byte. It starts at a byte's lowest bit, or
// lies within one byte.
static void append_setting(GString *verilog, const char *wire, const char *written,
                           const BitField *field) {
    g_string_append_printf(verilog, "  reg [%d:0] %s;\n", field->width - 1, wire);
    for (int low = 0; low < field->width; low += 8) {
        int bits = MIN(8, field->width - low), bus_bit = field->bit + low;
        g_string_append_printf(verilog,
                               "  always @(posedge aclk)\n"
                               "    if (bus_reset) %s[%d+:%d] <= %d'd0;\n"
                               "    else if (%s && write_bytes[%d]) %s[%d+:%d] <= "
                               "write_data[%d+:%d];\n",
                               wire, low, bits, bits, written, bus_bit / 8, wire, low, bits,
                               bus_bit, bits);
    }
}

static void append_field_logic(GString *verilog, const Register *reg, const BitField *field,
                               int copies) {
    g_autofree char *wire = wire_name(reg, field);
    g_autofree char *name = g_ascii_strdown(reg->name, -1);
    g_autofree char *written = g_strconcat(name, "_written", NULL);
    g_autofree char *one_written = g_strdup_printf("%s && write_bytes[%d] && write_data[%d]",
                                                   written, field->bit / 8, field->bit);
    if (reg->access == READ || reg->access == POP)
        g_string_append_printf(verilog, "  wire [%d:0] %s;\n", copies * field->width - 1, wire);
    if (reg->access == WRITE)
        g_string_append_printf(verilog, "  wire %s = %s;\n", wire, one_written);
    if (reg->access == STICKY)
        g_string_append_printf(verilog,
                               "  wire %s_set;\n  reg %s;\n"
                               "  always @(posedge aclk)\n"
                               "    if (bus_reset) %s <= 1'b0;\n"
                               "    else if (%s_set) %s <= 1'b1;\n"
                               "    else if (%s) %s <= 1'b0;\n",
                               wire, wire, wire, wire, wire, one_written, wire);
    if (reg->access == READ_WRITE) {
        g_autofree char *accepted = g_strjoin(" && !", written, reg->locked_by, NULL);
        append_setting(verilog, wire, accepted, field);
    }
}

// At most one strobe is high, so the fields are joined by OR, which is shallower than a choice.
static void append_read_terms(GString *verilog, const Shell *shell, const Register *reg) {
    g_autofree char *name = g_ascii_strdown(reg->name, -1);
    int copies = copies_in(shell, reg);
    for (int copy = 0; copy < copies; copy++)
        for (int i = 0; i < fields_in(shell, reg); i++) {
            const BitField *field = &reg->fields[i];
            g_autofree char *wire = wire_name(reg, field);
            g_autofree char *bits = g_strdup_printf("read_data[%d+:%d]", field->bit, field->width);
            g_string_append_printf(verilog, "    %s = %s | {%d{%s_read[%d]}} & %s", bits, bits,
                                   field->width, name, copy, wire);
            if (copies > 1)
                g_string_append_printf(verilog, "[%d+:%d]", copy * field->width, field->width);
            g_string_append(verilog, ";\n");
        }
}

void registers_append_logic(const Shell *shell, GString *verilog) {
    for (const Register *reg = registers; reg->name; reg++) {
        int copies = copies_in(shell, reg);
        if (!copies)
            continue;
        g_string_append_printf(verilog, "  // %s: %s\n", reg->name, reg->description);
        if (is_readable(reg))
            append_strobes(verilog, reg, copies, false);
        if (reg->access != READ && reg->access != POP)
            append_strobes(verilog, reg, copies, true);
        for (int i = 0; i < fields_in(shell, reg); i++)
            append_field_logic(verilog, reg, &reg->fields[i], copies);
    }
    g_string_append(verilog, "\n  always @* begin\n    read_data = 32'd0;\n");
    for (const Register *reg = registers; reg->name; reg++)
        if (is_readable(reg))
            append_read_terms(verilog, shell, reg);
    g_string_append(verilog, "  end\n");
}

static uint32_t field_mask(const BitField *field) {
    return (uint32_t)(((UINT64_C(1) << field->width) - 1) << field->bit);
}

void registers_append_c(const Shell *shell, GString *header) {
    for (const Register *reg = registers; reg->name; reg++) {
        bool is_array = reg->copies != ONCE;
        g_string_append_printf(header, "#define %s_REG_%s%s (0x%03Xu%s) // %s\n", shell->macro,
                               reg->name, is_array ? "(port)" : "", reg->offset,
                               is_array ? " + 4u * (port)" : "", reg->description);
        for (const BitField *field = reg->fields; field->name; field++)
            g_string_append_printf(header, "#define %s_%s_%s 0x%Xu // %s\n", shell->macro,
                                   reg->name, field->name, field_mask(field), field->description);
    }
}

void registers_append_localparams(GString *verilog) {
    for (const Register *reg = registers; reg->name; reg++) {
        g_string_append_printf(verilog, "localparam [11:0] REG_%s = 12'h%03X;\n", reg->name,
                               reg->offset);
        for (const BitField *field = reg->fields; field->name; field++)
            g_string_append_printf(verilog, "localparam [31:0] %s_%s = 32'h%X;\n", reg->name,
                                   field->name, field_mask(field));
    }
}

RegisterMap registers_map(const Shell *shell) {
    RegisterMap map = {g_new(MappedRegister, G_N_ELEMENTS(registers)), 0};
    for (const Register *reg = registers; reg->name; reg++) {
        if (!copies_in(shell, reg))
            continue;
        map.entries[map.count++] = (MappedRegister){.offset = reg->offset,
                                                    .name = reg->name,
                                                    .count = copies_in(shell, reg),
                                                    .access = access_names[reg->access],
                                                    .description = reg->description,
                                                    .fields = reg->fields,
                                                    .field_count = named_fields_in(shell, reg)};
    }
    return map;
}

void register_map_clear(RegisterMap *map) {
    g_free(map->entries);
}

char *registers_markdown(const Shell *shell) {
    GString *table = g_string_new("| offset | register | access | meaning |\n|---|---|---|---|\n");
    for (const Register *reg = registers; reg->name; reg++) {
        if (shell && !copies_in(shell, reg))
            continue;
        g_string_append_printf(table, "| 0x%03X%s | `%s` | %s | %s |\n", reg->offset,
                               reg->copies == ONCE ? "" : " + 4 × port", reg->name,
                               access_names[reg->access], reg->description);
        for (int i = 0; i < named_fields_in(shell, reg); i++) {
            const BitField *field = &reg->fields[i];
            if (field->width == 1)
                g_string_append_printf(table, "| | bit %d", field->bit);
            else
                g_string_append_printf(table, "| | bits %d:%d", field->bit + field->width - 1,
                                       field->bit);
            g_string_append_printf(table, " `%s` | | %s |\n", field->name, field->description);
        }
    }
    return g_string_free(table, FALSE);
}
