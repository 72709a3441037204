// The parameters and the cost of o2h_engine.
#include "export/shared/engine/engine.h"

// Planned figures, until the templates exist.
LOGIC_COST(engine_tracks, .luts = 3500, .ffs = 6000);
LOGIC_COST(engine_beat_byte, .luts = 220, .ffs = 250);
LOGIC_COST(engine_stream, .luts = 250, .ffs = 300);

// Sets GROUP_WIDTH, GROUP_BEAT_BYTES and GROUP_FRAME_BYTES.
static void describe_streams(Instance *instance, const char *group, const EngineStream *streams,
                             int count) {
    int beat_bytes[MAX_ENGINE_STREAMS];
    int frame_bytes[MAX_ENGINE_STREAMS];
    int width = 0;
    for (int k = 0; k < count; k++) {
        beat_bytes[k] = streams[k].beat_bytes;
        frame_bytes[k] = (int)streams[k].frame_bytes;
        width += 8 * streams[k].beat_bytes;
    }
    instance_set_member(instance, group, "WIDTH", width);
    instance_logic(instance, &engine_stream, count);
    if (!instance->wants_contents)
        return;
    g_autofree char *beats = g_strconcat(group, "_BEAT_BYTES", NULL);
    g_autofree char *frames = g_strconcat(group, "_FRAME_BYTES", NULL);
    instance_set_list(instance, beats, beat_bytes, count);
    instance_set_list(instance, frames, frame_bytes, count);
}

void engine_describe(const SharedEngine *engine, Instance *instance) {
    instance_set(instance, "PIXELS", engine->pixels);
    instance_set(instance, "WORD_BYTES", engine->word_bytes);
    instance_set(instance, "BEAT_BYTES", engine->dram.beat_bytes);
    instance_set(instance, "PORTS", engine->dram.ports);
    instance_set(instance, "ADDRESS_BITS", engine->dram.address_bits);
    const int key = (int)engine_key(engine);
    instance_set_list(instance, "KEY", &key, 1);
    instance_set(instance, "INPUTS", engine->input_count);
    describe_streams(instance, "IN", engine->inputs, engine->input_count);
    instance_set(instance, "OUTPUTS", engine->output_count);
    describe_streams(instance, "OUT", engine->outputs, engine->output_count);
    instance_logic(instance, &engine_tracks, 1);
    instance_logic(instance, &engine_beat_byte, engine->dram.beat_bytes);
}
