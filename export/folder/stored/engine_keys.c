#include "export/folder/stored/engine_keys.h"

#include "export/shared/engine/engine.h"
#include "export/shared/epilogue/shape_keys.h"

// Far above any engine, and small enough that their sizes in bytes cannot overflow.
enum { MOST_MEMORY_WORDS = 1 << 22 };

static const JsonKey dram_keys[] = {
    {"ports", VALUE_INT, AT(Dram, ports), WITHIN(1, MAX_WEIGHT_PORTS + 1)},
    {"beat_bytes", VALUE_INT, AT(Dram, beat_bytes), WITHIN(1, 128)},
    {"address_bits", VALUE_INT, AT(Dram, address_bits), WITHIN(1, 64)},
    {"is_axi3", VALUE_BOOL, AT(Dram, is_axi3)},
    {"bytes_per_cycle", VALUE_REAL, AT(Dram, bytes_per_cycle)},
    {"latency", VALUE_INT, AT(Dram, latency), WITHIN(0, INT_MAX)},
    {"bytes", VALUE_INT64, AT(Dram, bytes)},
    {0},
};

static const JsonKey stream_keys[] = {
    {"beat_bytes", VALUE_INT, AT(EngineStream, beat_bytes), WITHIN(1, 128)},
    {"frame_bytes", VALUE_INT64, AT(EngineStream, frame_bytes), WITHIN(1, MOST_BUFFER_BYTES)},
    {0},
};

static const char *const styles[] = {
    [MEMORY_LOGIC] = "logic", [MEMORY_BLOCK] = "block", [MEMORY_LARGE] = "large"};

const JsonKey engine_keys[] = {
    {"pixels", VALUE_INT, AT(SharedEngine, pixels), WITHIN(1, MAX_ENGINE_PIXELS)},
    {"word_bytes", VALUE_INT, AT(SharedEngine, word_bytes), WITHIN(4, 16)},
    {"fold_chunks", VALUE_INT, AT(SharedEngine, fold_chunks), WITHIN(1, 2)},
    {"sum_bits", VALUE_INT, AT(SharedEngine, sum_bits), WITHIN(1, 64)},
    {"most_shift", VALUE_INT, AT(SharedEngine, most_shift), WITHIN(0, 3)},
    {"has_maximum", VALUE_BOOL, AT(SharedEngine, has_maximum)},
    {"has_products", VALUE_BOOL, AT(SharedEngine, has_products)},
    {"has_embedding", VALUE_BOOL, AT(SharedEngine, has_embedding)},
    {"lanes", VALUE_INT, AT(SharedEngine, lanes), WITHIN(1, 16)},
    {"epilogue", VALUE_OBJECT, AT(SharedEngine, epilogue), .table = epilogue_shape_keys},
    {"scratch_words", VALUE_INT, AT(SharedEngine, scratch_words), WITHIN(1, MOST_MEMORY_WORDS)},
    {"weight_rows", VALUE_INT, AT(SharedEngine, weight_rows), WITHIN(0, MOST_MEMORY_WORDS)},
    {"record_rows", VALUE_INT, AT(SharedEngine, record_rows), WITHIN(0, MOST_MEMORY_WORDS)},
    {"table_entries", VALUE_INT, AT(SharedEngine, table_entries), WITHIN(0, MOST_MEMORY_WORDS)},
    {"scratch_style", VALUE_CHOICE, AT(SharedEngine, scratch_style), ONE_OF(styles)},
    {"weight_style", VALUE_CHOICE, AT(SharedEngine, weight_style), ONE_OF(styles)},
    {"epilogue_in_dsps", VALUE_BOOL, AT(SharedEngine, epilogue_in_dsps)},
    {"dram", VALUE_OBJECT, AT(SharedEngine, dram), .table = dram_keys},
    {"weight_ports", VALUE_INT, AT(SharedEngine, weight_ports), WITHIN(1, MAX_WEIGHT_PORTS)},
    {"inputs", VALUE_OBJECT, ARRAY_AT(SharedEngine, inputs, input_count), .table = stream_keys},
    {"outputs", VALUE_OBJECT, ARRAY_AT(SharedEngine, outputs, output_count), .table = stream_keys},
    {0},
};
