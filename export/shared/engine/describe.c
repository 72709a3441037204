// The parameters and the cost of o2h_engine. The logic was fitted to Yosys 0.23 on xc7.
#include "base/integers.h"
#include "export/shared/engine/compute_cost.h"
#include "export/shared/engine/engine.h"
#include "export/shared/program/instructions.h"

// The templates in hw/tracks/ find their fields by position.
enum { WORD = sizeof(uint32_t) };
G_STATIC_ASSERT(sizeof(WeightsInstruction) / WORD == 11);
G_STATIC_ASSERT(sizeof(LoadInstruction) / WORD == 28);
G_STATIC_ASSERT(sizeof(StoreInstruction) / WORD == 25);

enum { LEAST_QUEUE_BEATS = 32, MOST_QUEUE_BEATS = 128 };

LOGIC_COST(engine_tracks, .luts = 3500, .ffs = 6000);
LOGIC_COST(engine_beat_byte, .luts = 220, .ffs = 250);
LOGIC_COST(engine_stream, .luts = 250, .ffs = 300);

// Sets GROUP_MEMBER to a list.
static void set_stream_list(Instance *instance, const char *group, const char *member,
                            const int *values, int count) {
    g_autofree char *name = g_strjoin("_", group, member, NULL);
    instance_set_list(instance, name, values, count);
}

// The streams' buffers follow each other from `address` on.
static void set_streams(Instance *instance, const char *group, const EngineStream *streams,
                        int count, int64_t address) {
    int positions[MAX_ENGINE_STREAMS];
    int beat_bytes[MAX_ENGINE_STREAMS];
    int frame_bytes[MAX_ENGINE_STREAMS];
    int even_offsets[MAX_ENGINE_STREAMS];
    int odd_offsets[MAX_ENGINE_STREAMS];
    int width = 0;
    for (int k = 0; k < count; k++) {
        int64_t stride = engine_stream_stride(&streams[k]);
        positions[k] = width;
        beat_bytes[k] = streams[k].beat_bytes;
        frame_bytes[k] = (int)streams[k].frame_bytes;
        even_offsets[k] = (int)address;
        odd_offsets[k] = (int)(address + stride);
        width += 8 * streams[k].beat_bytes;
        address += 2 * stride;
    }
    instance_set_member(instance, group, "WIDTH", width);
    set_stream_list(instance, group, "POSITIONS", positions, count);
    set_stream_list(instance, group, "BEAT_BYTES", beat_bytes, count);
    set_stream_list(instance, group, "FRAME_BYTES", frame_bytes, count);
    set_stream_list(instance, group, "EVEN_OFFSETS", even_offsets, count);
    set_stream_list(instance, group, "ODD_OFFSETS", odd_offsets, count);
}

// The beats that an output reads ahead. The longest queue covers the DRAM's latency at a beat a
// cycle, and a narrow stream or a short frame needs less.
static int output_queue_beats(const SharedEngine *engine, const EngineStream *output) {
    int beat_bytes = engine->dram.beat_bytes;
    int64_t wanted = MIN(ceil_div(output->frame_bytes, beat_bytes),
                         MOST_QUEUE_BEATS * output->beat_bytes / beat_bytes);
    int beats = LEAST_QUEUE_BEATS;
    while (beats < wanted && beats < MOST_QUEUE_BEATS)
        beats *= 2;
    return beats;
}

static void set_word(Instance *instance, const char *name, uint32_t value) {
    instance_set_list(instance, name, &(int){(int)value}, 1);
}

static void set_parameters(const SharedEngine *engine, Instance *instance) {
    instance_set(instance, "INPUTS", engine->input_count);
    set_streams(instance, "IN", engine->inputs, engine->input_count,
                engine_input_address(engine, 0));
    instance_set(instance, "OUTPUTS", engine->output_count);
    set_streams(instance, "OUT", engine->outputs, engine->output_count,
                engine_output_address(engine, 0));
    int queue_beats[MAX_ENGINE_STREAMS];
    for (int k = 0; k < engine->output_count; k++)
        queue_beats[k] = output_queue_beats(engine, &engine->outputs[k]);
    instance_set_list(instance, "OUT_QUEUE_BEATS", queue_beats, engine->output_count);

    instance_set(instance, "PORTS", engine->dram.ports);
    instance_set(instance, "ADDRESS_BITS", engine->dram.address_bits);
    instance_set(instance, "COMPUTE_WORDS", sizeof(ComputeInstruction) / WORD);
    set_word(instance, "BLOB_OFFSET", (uint32_t)engine_blob_address(engine));
    set_word(instance, "KEY", engine_key(engine));
}

void engine_describe(const SharedEngine *engine, Instance *instance) {
    compute_describe(engine, instance);
    if (instance->wants_contents)
        set_parameters(engine, instance);
    instance_logic(instance, &engine_stream, engine->input_count + engine->output_count);
    instance_logic(instance, &engine_tracks, 1);
    instance_logic(instance, &engine_beat_byte, engine->dram.beat_bytes);
}
