// The costs count the LUTs and flip-flops of each stage in hw/epilogue/. A column is the lanes of
// one channel, which share a record.
#include "export/shared/epilogue/describe.h"

#include "base/integers.h"
#include "export/shared/epilogue/record.h"
#include "export/shared/epilogue/shape_keys.h"
#include "export/units/parts/parts.h"
#include "ir/golden/floating.h"

// A bit that one LUT selects or masks, with its register.
LOGIC_COST(epilogue_select_bit, .luts = 1, .ffs = 1);
// A bit of a level of a shifter's multiplexers, and one that is tested under a mask.
LOGIC_COST(epilogue_shifter_bit, .luts = 1);
LOGIC_COST(epilogue_masked_bit, .luts = 0.45);
// A bit of a level that is packed or unpacked, and of the input of a centred table.
LOGIC_COST(epilogue_floating_bit, .luts = 2.5, .ffs = 1.6);
LOGIC_COST(epilogue_centring_bit, .luts = 8, .ffs = 7);
// The counters and flags that take in records and tables.
LOGIC_COST(epilogue_intake, .luts = 40, .ffs = 40);

// A multiplier in DSPs takes so many stages. It pays only where adders would take more.
enum { DSP_STAGES = 4 };
enum { SHIFT_STAGES = 2, ROUNDING_STAGES = 2, PACKING_STAGES = 2 };
enum { TABLE_READ_STAGES = 5, CENTRING_STAGES = 6 };

// A bit of a Booth row adds to a bit of the total, and reads two of the value and a digit of three.
enum { ROW_BIT_INPUTS = 6 };

// The stages of each o2h_multiply_add, and when each step ends, in cycles after the sums.
typedef struct {
    int sum_stages, slope_stages, product_stages, gain_stages, factor_stages, result_stages;
    int sum_end, table_end, operand_delay, factor_start, terms_end, result_end;
} EpilogueTiming;

static int booth_rows(int multiplier_bits) {
    return (multiplier_bits + 1) / 2;
}

static int multiplier_stages(const SharedEngine *engine, int multiplier_bits) {
    int rows = booth_rows(multiplier_bits);
    return engine->epilogue_in_dsps ? MIN(rows, DSP_STAGES) : rows;
}

static int narrowing_stages(const RescaleShape *shape) {
    return SHIFT_STAGES + (shape->zero_bits ? ROUNDING_STAGES : 0) +
           (shape->packs ? PACKING_STAGES : 0) + (shape->clamp_bits ? 1 : 0);
}

static bool has_table(const SharedEngine *engine) {
    return engine->epilogue.table.entry_bits && engine->table_entries;
}

static EpilogueTiming epilogue_timing(const SharedEngine *engine) {
    const EpilogueShape *shape = &engine->epilogue;
    const TermsShape *terms = &shape->terms;
    EpilogueTiming timing = {
        .sum_stages = multiplier_stages(engine, shape->sum.multiplier_bits),
        .slope_stages = multiplier_stages(engine, shape->table.fraction_bits + 1),
        .product_stages = multiplier_stages(engine, terms->product_bits),
        .gain_stages = multiplier_stages(engine, terms->gain_bits),
        .factor_stages = multiplier_stages(engine, terms->factor_bits),
        .result_stages = multiplier_stages(engine, shape->result.multiplier_bits)};
    timing.sum_end = timing.sum_stages + narrowing_stages(&shape->sum);
    timing.table_end = timing.sum_end;
    if (has_table(engine))
        timing.table_end += (shape->table.centred_bits ? CENTRING_STAGES : 0) + TABLE_READ_STAGES +
                            timing.slope_stages;
    timing.result_end = timing.table_end;
    if (!terms->chained_bits)
        return timing;

    // The operand comes just in time for its own multipliers to end when the chained level is
    // there.
    int operand_stages =
        1 + (terms->operand_bits > MAX_BITS) + MAX(timing.product_stages, timing.gain_stages);
    timing.factor_start = MAX(timing.table_end + (terms->chained_bits > MAX_BITS), operand_stages);
    timing.operand_delay = timing.factor_start - operand_stages;
    timing.terms_end = timing.factor_start + timing.factor_stages + terms->has_maximum;
    timing.result_end = timing.terms_end + timing.result_stages + narrowing_stages(&shape->result);
    return timing;
}

int epilogue_operand_delay(const SharedEngine *engine) {
    return epilogue_timing(engine).operand_delay;
}

int epilogue_latency(const SharedEngine *engine) {
    return epilogue_timing(engine).result_end + 1;
}

static int all_lanes(const SharedEngine *engine) {
    return engine->pixels * engine->lanes;
}

// An o2h_operand_delay.
static void add_delay(Instance *instance, int bits, int stages) {
    long_delay_describe(instance, bits, MAX(stages - 1, 0));
    delay_describe(instance, bits, MIN(stages, 1));
}

// An o2h_multiply_add in each lane.
typedef struct {
    int input_bits, multiplier_bits, total_bits; // all signed
    int stages;
    int multipliers, addends; // how many different ones there are
} MultiplyAdd;

static void add_multipliers(const SharedEngine *engine, Instance *instance, MultiplyAdd unit) {
    const Family *family = instance->family;
    int lanes = all_lanes(engine);
    int rows = booth_rows(unit.multiplier_bits);
    if (unit.stages < rows) {
        int64_t pieces = ceil_div(unit.input_bits - 1, family->wide_port - 1) *
                         ceil_div(unit.multiplier_bits - 1, family->narrow_port - 1);
        instance->cost.dsps += (double)ceil_div(pieces * lanes, family->multipliers_per_dsp);
        instance_logic(instance, &adder_bit, (double)(pieces * lanes * unit.total_bits));
        delay_describe(instance, lanes * unit.total_bits, 2);
        add_delay(instance, unit.addends * unit.total_bits, DSP_STAGES - 1);
        return;
    }
    for (int row = 0; row < rows; row++) {
        int row_bits = lanes * MAX(unit.total_bits - 2 * row, 0);
        instance_logic(instance, &adder_bit, row_bits);
        if (family->lut_inputs < ROW_BIT_INPUTS)
            instance->cost.luts += row_bits;
        delay_describe(instance, lanes * (unit.total_bits + (row ? unit.input_bits : 0)), 1);
        add_delay(instance, 3 * unit.multipliers, row);
    }
}

static void add_rescale(const SharedEngine *engine, Instance *instance, const RescaleShape *shape,
                        int input_bits, int stages) {
    int lanes = all_lanes(engine);
    int columns = engine->lanes;
    add_multipliers(engine, instance,
                    (MultiplyAdd){input_bits, shape->multiplier_bits, shape->total_bits, stages,
                                  columns, columns});
    int level_bits = shape->packs ? FLOATING_LEVEL_BITS : shape->code_bits;
    int kept_bits = shape->zero_bits ? MAX(shape->zero_bits, level_bits + 1) : level_bits;
    int masks = shape->zero_bits ? 2 : 1;
    for (int bit = 1; bit < shape->shift_bits; bit += 2)
        instance_logic(instance, &epilogue_shifter_bit,
                       lanes * MIN(kept_bits + (1 << bit), shape->total_bits));
    instance_logic(instance, &epilogue_masked_bit, lanes * masks * shape->total_bits);
    instance_logic(instance, &epilogue_select_bit, columns * masks * shape->total_bits);
    instance_logic(instance, &epilogue_select_bit, lanes * shape->code_bits);
    delay_describe(instance, lanes * (kept_bits + 3), 1);
    add_delay(instance, columns * shape->shift_bits, stages);
    if (shape->zero_bits) {
        instance_logic(instance, &epilogue_select_bit, lanes * 2 * (kept_bits + 4));
        add_delay(instance, columns * shape->zero_bits, stages + SHIFT_STAGES);
    }
    if (shape->packs)
        instance_logic(instance, &epilogue_floating_bit, lanes * FLOATING_LEVEL_BITS);
    if (shape->clamp_bits) {
        instance_logic(instance, &epilogue_select_bit, lanes * shape->code_bits);
        instance_logic(instance, &adder_bit, lanes * shape->code_bits);
        add_delay(instance, columns * 2 * shape->clamp_bits, stages + SHIFT_STAGES);
        delay_describe(instance, columns * 2 * shape->clamp_bits, 1);
    }
}

// Of the codes that leave the table's step.
static int chained_code_bits(const SharedEngine *engine) {
    const EpilogueShape *shape = &engine->epilogue;
    return MAX(shape->sum.code_bits, has_table(engine) ? shape->table.entry_bits : 0);
}

static void add_table(const SharedEngine *engine, Instance *instance, int slope_stages) {
    const TableShape *shape = &engine->epilogue.table;
    int lanes = all_lanes(engine);
    int code_bits = engine->epilogue.sum.code_bits;
    int out_bits = chained_code_bits(engine);
    int index_bits = unsigned_bits(engine->table_entries - 1);
    int largest_shift = MAX(shape->fraction_bits, shape->centred_bits - 2);
    int memories = 2 * (int)ceil_div(lanes, 2);
    Resources memory =
        memory_in_blocks(instance->family, engine->table_entries / 2, shape->entry_bits, true);
    instance->cost = resources_add(instance->cost, resources_times(memory, memories));

    if (shape->centred_bits) {
        instance_logic(instance, &epilogue_centring_bit, lanes * shape->centred_bits);
        add_delay(instance, lanes * code_bits, CENTRING_STAGES - 1);
    }
    int place_bits = index_bits + shape->fraction_bits;
    int shifter_levels = (unsigned_bits(largest_shift) + 1) / 2;
    instance_logic(instance, &epilogue_shifter_bit, lanes * place_bits * shifter_levels);
    delay_describe(instance, lanes * place_bits, 1);
    instance_logic(instance, &epilogue_select_bit, lanes * (2 * index_bits + shape->fraction_bits));
    instance_logic(instance, &epilogue_masked_bit, lanes * index_bits);
    add_delay(instance, lanes * (shape->fraction_bits + 2), TABLE_READ_STAGES - 2);
    add_delay(instance, lanes * code_bits, TABLE_READ_STAGES - 1);
    delay_describe(instance, lanes * 2 * shape->entry_bits, 1);
    instance_logic(instance, &epilogue_select_bit, lanes * (out_bits + shape->entry_bits + 1));
    add_multipliers(engine, instance,
                    (MultiplyAdd){shape->entry_bits + 1, shape->fraction_bits + 1,
                                  out_bits + shape->fraction_bits, slope_stages, lanes, lanes});
    instance_logic(instance, &epilogue_intake, 1);
    instance_logic(instance, &epilogue_select_bit, 8 * engine->word_bytes + 8 * index_bits);
}

static void add_terms(const SharedEngine *engine, Instance *instance,
                      const EpilogueTiming *timing) {
    const TermsShape *shape = &engine->epilogue.terms;
    int lanes = all_lanes(engine);
    int columns = engine->lanes;
    int b_bits = shape->operand_bits + 1;
    int floating_inputs = (shape->chained_bits > MAX_BITS) + (shape->operand_bits > MAX_BITS);
    instance_logic(instance, &epilogue_floating_bit, lanes * floating_inputs * FLOATING_LEVEL_BITS);
    delay_describe(instance, lanes * shape->operand_bits, 1);
    add_delay(instance, columns * terms_record_bits(shape), timing->operand_delay + 1);
    add_multipliers(engine, instance,
                    (MultiplyAdd){b_bits, shape->gain_bits, shape->combined_bits,
                                  timing->gain_stages, columns, shape->has_maximum ? columns : 0});
    if (shape->product_bits) {
        add_multipliers(engine, instance,
                        (MultiplyAdd){b_bits, shape->product_bits, shape->factor_bits,
                                      timing->product_stages, columns, columns});
        add_delay(instance, lanes * shape->operand_bits,
                  ABS(timing->gain_stages - timing->product_stages));
    }
    add_multipliers(engine, instance,
                    (MultiplyAdd){shape->chained_bits + 1, shape->factor_bits, shape->combined_bits,
                                  timing->factor_stages, shape->product_bits ? lanes : columns,
                                  lanes});
    if (shape->has_maximum) {
        add_delay(instance, lanes * shape->combined_bits, timing->factor_stages);
        instance_logic(instance, &epilogue_select_bit, lanes * shape->combined_bits);
        instance_logic(instance, &adder_bit, lanes * shape->combined_bits);
    }
}

static void set_parameter(Instance *instance, const char *name, int value) {
    instance_set_member(instance, "EPILOGUE", name, value);
}

// Each member of the shape is a parameter: sum.code_bits is EPILOGUE_SUM_CODE_BITS.
static void set_parameters(const SharedEngine *engine, Instance *instance,
                           const EpilogueTiming *timing) {
    for (const JsonKey *member = epilogue_shape_keys; member->key; member++) {
        g_autofree char *name = g_ascii_strup(member->key, -1);
        set_parameter(instance, name, G_STRUCT_MEMBER(int, &engine->epilogue, member->offset));
    }
    set_parameter(instance, "LEAD", EPILOGUE_LEAD);
    set_parameter(instance, "OPERAND_DELAY", timing->operand_delay);
    set_parameter(instance, "LATENCY", epilogue_latency(engine));
    set_parameter(instance, "RECORD_ROWS", engine->record_rows);
    set_parameter(instance, "TABLE_ENTRIES", has_table(engine) ? engine->table_entries : 0);
    set_parameter(instance, "WIDE_PORT", instance->family->wide_port);
    set_parameter(instance, "NARROW_PORT", instance->family->narrow_port);
    set_parameter(instance, "SUM_STAGES", timing->sum_stages);
    set_parameter(instance, "SLOPE_STAGES", timing->slope_stages);
    set_parameter(instance, "PRODUCT_STAGES", timing->product_stages);
    set_parameter(instance, "GAIN_STAGES", timing->gain_stages);
    set_parameter(instance, "FACTOR_STAGES", timing->factor_stages);
    set_parameter(instance, "RESULT_STAGES", timing->result_stages);
    set_parameter(instance, "SUM_END", timing->sum_end);
    set_parameter(instance, "TABLE_END", timing->table_end);
    set_parameter(instance, "TERMS_END", timing->terms_end);
}

void epilogue_describe(const SharedEngine *engine, Instance *instance) {
    const EpilogueShape *shape = &engine->epilogue;
    EpilogueTiming timing = epilogue_timing(engine);
    int lanes = all_lanes(engine);
    if (instance->wants_contents)
        set_parameters(engine, instance, &timing);

    int word_bits = 8 * engine->word_bytes;
    instance_ram(instance, "EPILOGUE_RECORD", engine->record_rows, word_bits,
                 engine_record_row_bytes(engine) / engine->word_bytes);
    delay_describe(instance, word_bits + engine->lanes * channel_record_bits(shape), 1);
    instance_logic(instance, &epilogue_intake, 1);

    add_rescale(engine, instance, &shape->sum, engine->sum_bits, timing.sum_stages);
    if (has_table(engine))
        add_table(engine, instance, timing.slope_stages);
    int out_bits = MAX(chained_code_bits(engine), shape->result.code_bits);
    if (!shape->terms.chained_bits) {
        delay_describe(instance, lanes * out_bits, 1);
        return;
    }
    add_terms(engine, instance, &timing);
    add_delay(instance, engine->lanes * rescale_record_bits(&shape->result), timing.terms_end);
    add_rescale(engine, instance, &shape->result, shape->terms.combined_bits, timing.result_stages);
    long_delay_describe(instance, lanes * chained_code_bits(engine),
                        timing.result_end - timing.table_end);
    instance_logic(instance, &epilogue_select_bit, lanes * out_bits);
}
