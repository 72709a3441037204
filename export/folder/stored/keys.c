// Users' programs read these keys, and old folders hold them. A change here is a change of the
// format (FOLDER_FORMAT).
#include "export/folder/stored/keys.h"

#include "export/folder/stored/engine_keys.h"
#include "export/folder/stored/json_table.h"

// Far above any design, and small enough that sums of a few cannot overflow.
#define MOST_CYCLES (INT64_C(1) << 56)

static const JsonKey resources_keys[] = {
    {"dsps", VALUE_WHOLE, AT(Resources, dsps)},
    {"luts", VALUE_WHOLE, AT(Resources, luts)},
    {"ffs", VALUE_WHOLE, AT(Resources, ffs)},
    {"ram_blocks", VALUE_REAL, AT(Resources, ram_blocks)},
    {"large_ram_blocks", VALUE_WHOLE, AT(Resources, large_ram_blocks)},
    {0},
};

static const JsonKey footprint_keys[] = {
    {"", VALUE_INLINED, AT(Footprint, resources), .table = resources_keys},
    {"lut_macs", VALUE_INT64, AT(Footprint, lut_macs)},
    {"weight_bytes", VALUE_INT64, AT(Footprint, weight_bytes)},
    {"activation_bytes", VALUE_INT64, AT(Footprint, activation_bytes)},
    {0},
};

static const JsonKey layer_keys[] = {
    {"node", VALUE_INT, AT(ScheduledLayer, node)},
    {"name", VALUE_TEXT, AT(ScheduledLayer, name)},
    {"template", VALUE_TEXT, AT(ScheduledLayer, template)},
    {"parallelism", VALUE_TEXT, AT(ScheduledLayer, parallelism)},
    {"macs", VALUE_INT64, AT(ScheduledLayer, macs)},
    {"cycles", VALUE_INT64, AT(ScheduledLayer, cycles)},
    {"", VALUE_INLINED, AT(ScheduledLayer, footprint), .table = footprint_keys},
    {0},
};

static const char *const stage_kinds[] = {[STAGE_DATAFLOW] = "dataflow", [STAGE_SHARED] = "shared"};

static const JsonKey stage_keys[] = {
    {"kind", VALUE_CHOICE, AT(ScheduledStage, kind), ONE_OF(stage_kinds)},
    {"role", VALUE_TEXT, AT(ScheduledStage, role), UNLESS_NULL},
    {"layers", VALUE_INT, LIST_AT(ScheduledStage, layers, layer_count)},
    {"cycles", VALUE_INT64, AT(ScheduledStage, cycles), WITHIN(1, MOST_CYCLES)},
    {0},
};

static const JsonKey stream_keys[] = {
    {"node", VALUE_INT, AT(ScheduledStream, node)},
    {"bits", VALUE_INT, AT(ScheduledStream, bits)},
    {"lanes", VALUE_INT, AT(ScheduledStream, lanes), WITHIN(1, INT_MAX / MAX_BITS)},
    {"period", VALUE_INT64, AT(ScheduledStream, period), WITHIN(1, MAX_TENSOR_SIZE)},
    {0},
};

static const JsonKey unit_keys[] = {
    {"instance", VALUE_TEXT, AT(ScheduledUnit, instance)},
    {"template", VALUE_TEXT, AT(ScheduledUnit, template)},
    {"layer", VALUE_INT, AT(ScheduledUnit, layer)},
    {"inputs", VALUE_INT, LIST_AT(ScheduledUnit, inputs, input_count)},
    {"outputs", VALUE_INT, LIST_AT(ScheduledUnit, outputs, output_count)},
    {"busy", VALUE_TEXT, AT(ScheduledUnit, busy), UNLESS_NULL},
    {0},
};

static const JsonKey span_keys[] = {
    {"layer", VALUE_INT, AT(ScheduledSpan, layer)},
    {"start", VALUE_INT64, AT(ScheduledSpan, start), WITHIN(0, MOST_CYCLES)},
    {"end", VALUE_INT64, AT(ScheduledSpan, end), WITHIN(0, MOST_CYCLES)},
    {"compute_cycles", VALUE_INT64, AT(ScheduledSpan, compute_cycles), WITHIN(0, MOST_CYCLES)},
    {"dram_bytes", VALUE_INT64, AT(ScheduledSpan, dram_bytes)},
    {"bound_by", VALUE_TEXT, AT(ScheduledSpan, bound_by)},
    {0},
};

static const JsonKey shared_keys[] = {
    {"engine", VALUE_OBJECT, AT(ScheduledEngine, engine), .table = engine_keys},
    {"", VALUE_INLINED, AT(ScheduledEngine, footprint), .table = footprint_keys},
    {"dram_bytes", VALUE_INT64, AT(ScheduledEngine, dram_bytes), WITHIN(1, MOST_BUFFER_BYTES)},
    {"dram_bytes_per_frame", VALUE_INT64, AT(ScheduledEngine, dram_bytes_per_frame)},
    {"blob_bytes", VALUE_INT64, AT(ScheduledEngine, blob_bytes), WITHIN(1, MOST_BUFFER_BYTES)},
    {"blob_crc", VALUE_UINT32, AT(ScheduledEngine, blob_crc)},
    {"spans", VALUE_OBJECT, LIST_AT(ScheduledEngine, spans, span_count), .table = span_keys},
    {0},
};

static const char *const buses[] = {
    [BUS_AXI_STREAM] = "axi-stream",
    [BUS_DNEURO] = "dneuro",
    [BUS_MEMORY_MAPPED] = "memory-mapped",
};

static const JsonKey schedule_keys[] = {
    {"name", VALUE_TEXT, AT(Schedule, name)},
    {"device", VALUE_TEXT, AT(Schedule, device)},
    {"family", VALUE_TEXT, AT(Schedule, family)},
    {"part", VALUE_TEXT, AT(Schedule, part)},
    {"clock_mhz", VALUE_REAL, AT(Schedule, clock_mhz)},
    {"bus", VALUE_CHOICE, AT(Schedule, bus), ONE_OF(buses)},
    {"loadable_weights", VALUE_BOOL, AT(Schedule, loadable_weights)},
    {"stream_bits", VALUE_INT, AT(Schedule, stream_bits), WITHIN(8, MAX_STREAM_BITS)},
    {"dsp_budget", VALUE_INT64, AT(Schedule, dsp_budget)},
    {"capacity", VALUE_OBJECT, AT(Schedule, capacity), ONLY_IF(Schedule, has_capacity),
     .table = resources_keys},
    {"board", VALUE_TEXT, AT(Schedule, board), UNLESS_NULL},
    {"shared", VALUE_OBJECT, AT(Schedule, shared), ONLY_IF(Schedule, uses_dram),
     .table = shared_keys},
    {"cycles_per_frame", VALUE_INT64, AT(Schedule, cycles_per_frame), WITHIN(1, MOST_CYCLES)},
    {"latency_cycles", VALUE_INT64, AT(Schedule, latency_cycles), WITHIN(0, MOST_CYCLES)},
    {"macs", VALUE_INT64, AT(Schedule, macs)},
    {"", VALUE_INLINED, AT(Schedule, total), .table = footprint_keys},
    {"layers", VALUE_OBJECT, LIST_AT(Schedule, layers, layer_count), .table = layer_keys},
    {"stages", VALUE_OBJECT, LIST_AT(Schedule, stages, stage_count), .table = stage_keys},
    {"bottleneck", VALUE_INT, AT(Schedule, bottleneck)},
    {"limited_by", VALUE_TEXT, AT(Schedule, limited_by)},
    {"slowest_port", VALUE_TEXT, AT(Schedule, slowest_port), UNLESS_NULL},
    {"data_length", VALUE_INT, AT(Schedule, data_length), ONLY_IF(Schedule, has_generics),
     WITHIN(0, MAX_BITS)},
    {"sum_bits", VALUE_INT, AT(Schedule, sum_bits), ONLY_IF(Schedule, has_generics)},
    {"inputs", VALUE_OBJECT, LIST_AT(Schedule, inputs, input_count), .table = stream_keys},
    {"outputs", VALUE_OBJECT, LIST_AT(Schedule, outputs, output_count), .table = stream_keys},
    {"units", VALUE_OBJECT, LIST_AT(Schedule, units, unit_count), .table = unit_keys},
    {"streams", VALUE_OBJECT, LIST_AT(Schedule, streams, stream_count), .table = stream_keys},
    {0},
};

static const JsonKey node_account_keys[] = {
    {"node", VALUE_INT, AT(NodeAccount, node)},
    {"name", VALUE_TEXT, AT(NodeAccount, name)},
    {"bits", VALUE_INT, AT(NodeAccount, bits)},
    {"weight_bits", VALUE_INT, AT(NodeAccount, weight_bits)},
    {"low", VALUE_REAL, AT(NodeAccount, low)},
    {"high", VALUE_REAL, AT(NodeAccount, high)},
    {"clipped", VALUE_REAL, AT(NodeAccount, clipped), ONLY_IF(NodeAccount, is_measured)},
    {"snr_db", VALUE_REAL, AT(NodeAccount, snr_db), ONLY_IF(NodeAccount, is_measured)},
    {0},
};

static const JsonKey output_account_keys[] = {
    {"name", VALUE_TEXT, AT(OutputAccount, name)},
    {"snr_db", VALUE_REAL, AT(OutputAccount, snr_db), ONLY_IF(OutputAccount, has_snr)},
    {"measured_at", VALUE_TEXT, AT(OutputAccount, measured_at), UNLESS_NULL},
    {"changed", VALUE_REAL, AT(OutputAccount, changed), ONLY_IF(OutputAccount, has_decisions)},
    {"is_classifier", VALUE_BOOL, AT(OutputAccount, is_classifier),
     ONLY_IF(OutputAccount, has_decisions)},
    {0},
};

static const JsonKey account_keys[] = {
    {"layers", VALUE_OBJECT, LIST_AT(Account, nodes, node_count), .table = node_account_keys},
    {"outputs", VALUE_OBJECT, LIST_AT(Account, outputs, output_count),
     .table = output_account_keys},
    {"cautions", VALUE_TEXT, LIST_AT(Account, cautions, caution_count)},
    {0},
};

static const JsonKey bit_field_keys[] = {
    {"name", VALUE_TEXT, AT(BitField, name)},
    {"bit", VALUE_INT, AT(BitField, bit), WITHIN(0, REGISTER_BITS - 1)},
    {"width", VALUE_INT, AT(BitField, width), WITHIN(1, REGISTER_BITS)},
    {"description", VALUE_TEXT, AT(BitField, description)},
    {0},
};

static const JsonKey register_keys[] = {
    {"offset", VALUE_INT, AT(MappedRegister, offset)},
    {"name", VALUE_TEXT, AT(MappedRegister, name)},
    {"count", VALUE_INT, AT(MappedRegister, count)},
    {"access", VALUE_TEXT, AT(MappedRegister, access)},
    {"description", VALUE_TEXT, AT(MappedRegister, description)},
    {"fields", VALUE_OBJECT, LIST_AT(MappedRegister, fields, field_count), .table = bit_field_keys},
    {0},
};

static const JsonKey design_keys[] = {
    {FORMAT_KEY, VALUE_INT, AT(StoredDesign, format)},
    {"schedule", VALUE_OBJECT, AT(StoredDesign, schedule), .table = schedule_keys},
    {"graph", VALUE_JSON, AT(StoredDesign, graph)},
    {"version", VALUE_TEXT, AT(StoredDesign, version)},
    {"quantization", VALUE_OBJECT, AT(StoredDesign, account), .table = account_keys},
    {"data", VALUE_JSON, AT(StoredDesign, data_rules)},
    {"build_hash", VALUE_TEXT, AT(StoredDesign, build_hash)},
    {"registers", VALUE_OBJECT, LIST_AT(StoredDesign, registers.entries, registers.count),
     .table = register_keys},
    {"memory_images", VALUE_TEXT, LIST_AT(StoredDesign, memory_images, memory_image_count)},
    {"samples", VALUE_INT, AT(StoredDesign, samples), WITHIN(1, INT_MAX)},
    {"weight_words", VALUE_INT64, AT(StoredDesign, weight_words), WITHIN(0, INT_MAX)},
    {"file_crcs", VALUE_JSON, AT(StoredDesign, file_crcs)},
    {0},
};

const JsonKey *stored_design_keys(void) {
    return design_keys;
}

const char *bus_name(Bus bus) {
    return buses[bus];
}

json_t *stored_schedule_json(const Schedule *schedule) {
    return json_table_write(schedule_keys, schedule);
}

json_t *stored_design_summary(const StoredDesign *design) {
    const Schedule *schedule = &design->schedule;
    json_t *summary = stored_schedule_json(schedule);
    json_object_del(summary, "units");
    json_object_del(summary, "streams");
    for (int i = 0; i < schedule->layer_count; i++) {
        const NodeAccount *account = &design->account.nodes[schedule->layers[i].node];
        json_t *layer = json_array_get(json_object_get(summary, "layers"), i);
        json_object_update_missing_new(layer, json_table_write(node_account_keys, account));
    }
    json_object_set_new(summary, "quantization", json_table_write(account_keys, &design->account));
    json_object_set_new(summary, "dram_bytes", json_integer(schedule->shared.dram_bytes));
    json_object_set_new(summary, "dram_bytes_per_frame",
                        json_integer(schedule->shared.dram_bytes_per_frame));
    json_object_update_missing_new(summary, json_pack("{sn}", "board"));
    json_object_set_new(summary, "fps", json_real(schedule_fps(schedule)));
    return summary;
}
