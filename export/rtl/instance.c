#include "export/rtl/instance.h"

#include "base/integers.h"
#include "ir/graph.h"

// A bit of a row of o2h_shift_add, in the multiplexer that picks its multiple of a.
LOGIC_COST(shift_add_row_bit, .luts = 1);

Instance instance_new(const Family *family, bool wants_contents) {
    Instance instance = {.family = family,
                         .wants_contents = wants_contents,
                         .luts_per_block = 256,
                         .luts_per_large_block = 1e12};
    if (wants_contents) {
        instance.parameters = g_ptr_array_new_with_free_func(g_free);
        instance.images = g_ptr_array_new_with_free_func((GDestroyNotify)image_free);
        instance.logic = g_array_new(FALSE, FALSE, sizeof(LogicCount));
    }
    return instance;
}

void instance_clear(Instance *instance) {
    g_clear_pointer(&instance->parameters, g_ptr_array_unref);
    g_clear_pointer(&instance->images, g_ptr_array_unref);
    g_clear_pointer(&instance->logic, g_array_unref);
}

// Adds "GROUP_MEMBER(value)", or without a member "GROUP(value)". Takes `value` over.
static void add_parameter(Instance *instance, const char *group, const char *member, char *value) {
    g_autofree char *name = g_strjoin("_", group, member, NULL);
    g_ptr_array_add(instance->parameters, g_strdup_printf("%s(%s)", name, value));
    g_free(value);
}

// A Verilog literal. `size` is its width and base, such as "96'd", or empty for 32 bits.
static char *decimal_literal(const char *size, Wide value) {
    GString *text = g_string_new(NULL);
    Wide rest = ABS(value);
    do {
        g_string_prepend_c(text, (char)('0' + rest % 10));
        rest /= 10;
    } while (rest);
    g_string_prepend(text, size);
    if (value < 0)
        g_string_prepend_c(text, '-');
    return g_string_free(text, FALSE);
}

void instance_set_member(Instance *instance, const char *group, const char *member, int64_t value) {
    const char *size = value == (int32_t)value ? "" : "64'sd";
    if (instance->wants_contents)
        add_parameter(instance, group, member, decimal_literal(size, value));
}

void instance_set_wide_member(Instance *instance, const char *group, const char *member,
                              Wide value) {
    if (instance->wants_contents)
        add_parameter(instance, group, member, decimal_literal("96'd", value));
}

Instance instance_trial(const Instance *instance) {
    Instance trial = *instance;
    trial.wants_contents = false;
    trial.cost = (Resources){0};
    return trial;
}

double instance_price(const Instance *instance) {
    Resources cost = instance->cost;
    return cost.luts + cost.ffs * LUTS_PER_FLIP_FLOP + cost.ram_blocks * instance->luts_per_block +
           cost.large_ram_blocks * instance->luts_per_large_block;
}

void instance_set(Instance *instance, const char *name, int64_t value) {
    instance_set_member(instance, name, NULL, value);
}

static void set_text(Instance *instance, const char *group, const char *member, const char *text) {
    if (instance->wants_contents)
        add_parameter(instance, group, member, g_strdup_printf("\"%s\"", text));
}

void instance_set_mode(Instance *instance, const char *name, const char *mode) {
    set_text(instance, name, NULL, mode);
}

void instance_set_style(Instance *instance, const char *name, MemoryStyle style) {
    static const char *const modes[] = {[MEMORY_LOGIC] = "logic",
                                        [MEMORY_BLOCK] = "block",
                                        [MEMORY_LARGE] = "large",
                                        [MEMORY_LUT_RAM] = "lut_ram",
                                        [MEMORY_LARGE_PAIR] = "large_pair"};
    set_text(instance, name, "STYLE", modes[style]);
}

void instance_set_tiers(Instance *instance, const char *name, int tier_words) {
    if (!instance->wants_contents)
        return;
    g_autofree char *mode = g_strdup_printf("tiers_%d", tier_words);
    set_text(instance, name, "STYLE", mode);
}

void instance_set_list(Instance *instance, const char *name, const int *values, int count) {
    if (!instance->wants_contents)
        return;
    GString *text = g_string_new("{");
    for (int i = count - 1; i >= 0; i--) {
        g_autofree char *literal = decimal_literal("32'd", values[i]);
        g_string_append_printf(text, "%s%s", literal, i ? ", " : "}");
    }
    add_parameter(instance, name, NULL, g_string_free(text, FALSE));
}

// How a memory is used. With the last two, a register follows its blocks, so it can have tiers.
typedef enum { READ_ONLY, IN_ANY_ORDER, INTO_REGISTER, IN_ORDER } Access;

// One way to build a memory.
typedef struct {
    MemoryStyle style;
    Resources cost;
} Placement;

static double placement_price(const Instance *instance, Placement placement, Access access) {
    Resources cost = placement.cost;
    // Where a flip-flop takes a whole logic cell, each stored bit costs as much as a LUT.
    double cells = access != READ_ONLY && instance->family->shares_cells ? cost.ffs : 0;
    return cost.luts + cells + cost.ram_blocks * instance->luts_per_block +
           cost.large_ram_blocks * instance->luts_per_large_block;
}

static Placement cheapest_placement(const Instance *instance, int64_t depth, int64_t width,
                                    Access access) {
    const Family *family = instance->family;
    bool writable = access != READ_ONLY;
    Placement options[3] = {{writable ? memory_logic_ram_style(family) : MEMORY_LOGIC,
                             memory_in_logic(family, depth, width, writable)},
                            {MEMORY_BLOCK, memory_in_blocks(family, depth, width, writable)}};
    int count = 2;
    if (writable && family->large_ram_has_two_ports)
        options[count++] = (Placement){MEMORY_LARGE, memory_in_ultra_ram(family, depth, width)};
    else if (access == IN_ORDER && family->large_ram.depth)
        options[count++] =
            (Placement){MEMORY_LARGE_PAIR, memory_in_large_pair(family, depth, width)};
    Placement best = options[0];
    for (int i = 1; i < count; i++)
        if (placement_price(instance, options[i], access) < placement_price(instance, best, access))
            best = options[i];
    return best;
}

// Puts the memory where it is cheapest, sets NAME_STYLE and adds its cost.
static MemoryStyle add_memory(Instance *instance, const char *name, int64_t depth, int64_t width,
                              Access access, int copies) {
    Placement placement = cheapest_placement(instance, depth, width, access);
    int tier_words = 0;
    if (placement.style == MEMORY_BLOCK && access >= INTO_REGISTER)
        tier_words = memory_tier_words(instance->family, depth, width, true);
    if (tier_words) {
        instance_set_tiers(instance, name, tier_words);
        placement.cost.ffs += (double)((ceil_div(depth, tier_words) - 1) * width);
    } else {
        instance_set_style(instance, name, placement.style);
    }
    instance->cost = resources_add(instance->cost, resources_times(placement.cost, copies));
    if (access == READ_ONLY)
        instance->weight_bits += depth * width * copies;
    else
        instance->activation_bits += depth * width * copies;
    return placement.style;
}

Image *instance_roms(Instance *instance, const char *name, int64_t depth, int64_t width,
                     int copies) {
    MemoryStyle style = add_memory(instance, name, depth, width, READ_ONLY, copies);
    if (!instance->wants_contents)
        return NULL;
    g_autofree char *parameter = g_strconcat(name, "_FILE", NULL);
    Image *image = image_new(parameter, depth, width);
    image->is_block_rom = style == MEMORY_BLOCK;
    g_ptr_array_add(instance->images, image);
    return image;
}

Image *instance_rom(Instance *instance, const char *name, int64_t depth, int64_t width) {
    return instance_roms(instance, name, depth, width, 1);
}

Image *instance_image(const Instance *instance, const char *parameter) {
    for (guint i = 0; i < instance->images->len; i++) {
        Image *image = g_ptr_array_index(instance->images, i);
        if (g_str_equal(image->parameter, parameter))
            return image;
    }
    return NULL;
}

void instance_trim_rom(Instance *instance, const Image *image) {
    if (!image->is_block_rom)
        return;
    const Family *family = instance->family;
    for (int i = 0; i < image_slices(image); i++) {
        g_autoptr(Image) slice = image_slice(image, i);
        instance->cost.ram_blocks +=
            memory_in_blocks(family, slice->depth, image_varying_bits(slice), false).ram_blocks -
            memory_in_blocks(family, slice->depth, slice->width, false).ram_blocks;
    }
}

MemoryStyle instance_ram(Instance *instance, const char *name, int64_t depth, int64_t width,
                         int copies) {
    return add_memory(instance, name, depth, width, IN_ANY_ORDER, copies);
}

MemoryStyle instance_tier_ram(Instance *instance, const char *name, int64_t depth, int64_t width,
                              int copies) {
    return add_memory(instance, name, depth, width, INTO_REGISTER, copies);
}

MemoryStyle instance_fifo_ram(Instance *instance, const char *name, int64_t depth, int64_t width) {
    return add_memory(instance, name, depth, width, IN_ORDER, 1);
}

void instance_logic_ram(Instance *instance, const char *name, int64_t depth, int64_t width,
                        int copies) {
    Resources logic = memory_in_logic(instance->family, depth, width, true);
    instance->cost = resources_add(instance->cost, resources_times(logic, copies));
    instance_set_style(instance, name, memory_logic_ram_style(instance->family));
    instance->activation_bits += depth * width * copies;
}

// The A_PORT and B_PORT of an o2h_multiply: signed bits of a DSP's operands, or 0 for adders.
typedef struct {
    int a, b;
} MultiplierPorts;

static void set_ports(Instance *instance, const char *name, MultiplierPorts ports) {
    instance_set_member(instance, name, "A_PORT", ports.a);
    instance_set_member(instance, name, "B_PORT", ports.b);
}

// The products that it takes, with operands cut to fit the ports.
static int64_t multiplier_pieces(int a_bits, int b_bits, MultiplierPorts ports) {
    return ceil_div(a_bits - 1, ports.a - 1) * ceil_div(b_bits - 1, ports.b - 1);
}

// The way round that takes the fewest products.
static MultiplierPorts dsp_ports(const Family *family, int a_bits, int b_bits) {
    MultiplierPorts ports = {family->wide_port, family->narrow_port};
    MultiplierPorts swapped = {family->narrow_port, family->wide_port};
    if (multiplier_pieces(a_bits, b_bits, swapped) < multiplier_pieces(a_bits, b_bits, ports))
        return swapped;
    return ports;
}

void instance_dsp_multiply(Instance *instance, const char *name, int a_bits, int b_bits,
                           int copies) {
    const Family *family = instance->family;
    MultiplierPorts ports = dsp_ports(family, a_bits, b_bits);
    set_ports(instance, name, ports);

    int64_t pieces = multiplier_pieces(a_bits, b_bits, ports);
    double product_bits = (double)copies * (a_bits + b_bits);
    instance->cost.dsps += (double)ceil_div(pieces * copies, family->multipliers_per_dsp);
    instance_logic(instance, &adder_bit, (double)(pieces - 1) * product_bits);
}

int64_t instance_multiply_pieces(const Instance *instance, int a_bits, int b_bits) {
    if (instance->lut_multipliers || MIN(a_bits, b_bits) <= ADDER_MULTIPLIER_BITS + 1)
        return 0;
    return multiplier_pieces(a_bits, b_bits, dsp_ports(instance->family, a_bits, b_bits));
}

void instance_multiply(Instance *instance, const char *name, int a_bits, int b_bits, int copies) {
    if (instance_multiply_pieces(instance, a_bits, b_bits) > 0) {
        instance_dsp_multiply(instance, name, a_bits, b_bits, copies);
        return;
    }
    int rows = 1 + MIN(a_bits, b_bits) / 2;
    int row_bits = MAX(a_bits, b_bits) + 1;
    int pairs_bits = (rows + 1) / 2 * (row_bits + 2);
    set_ports(instance, name, (MultiplierPorts){0, 0});
    instance_logic(instance, &shift_add_row_bit, (double)copies * rows * row_bits);
    instance_logic(instance, &adder_bit, (double)copies * (rows - 1) * row_bits);
    instance_logic(instance, &register_bit, (double)copies * (pairs_bits + a_bits + b_bits));
}

void instance_repeat(Instance *instance, int copies) {
    instance->cost = resources_times(instance->cost, copies);
    instance->weight_bits *= copies;
    instance->activation_bits *= copies;
    instance->lut_macs *= copies;
    for (guint i = 0; instance->wants_contents && i < instance->logic->len; i++)
        g_array_index(instance->logic, LogicCount, i).count *= copies;
}

void instance_logic(Instance *instance, const LogicCost *item, double count) {
    instance->cost.luts += item->luts * count * instance->family->luts_per_logic;
    instance->cost.ffs += item->ffs * count;
    if (instance->wants_contents)
        g_array_append_val(instance->logic, ((LogicCount){item, count}));
}
