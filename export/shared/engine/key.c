#include "export/shared/engine/engine.h"

#include <zlib.h>

// Raise it with any change to the instructions.
enum { INSTRUCTION_SET = 1 };

uint32_t engine_key(const SharedEngine *engine) {
    const int32_t figures[] = {
        INSTRUCTION_SET,       engine->pixels,          engine->word_bytes,  engine->fold_chunks,
        engine->sum_bits,      engine->most_shift,      engine->has_maximum, engine->lanes,
        engine->scratch_words, engine->weight_rows,     engine->record_rows, engine->table_entries,
        engine->weight_ports,  engine->dram.beat_bytes, engine->input_count, engine->output_count,
        engine->has_products,  engine->has_embedding};
    uLong crc = crc32(0, (const Bytef *)figures, sizeof figures);
    return (uint32_t)crc32(crc, (const Bytef *)&engine->epilogue, sizeof engine->epilogue);
}
