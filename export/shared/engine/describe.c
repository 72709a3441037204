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

// The depths of the queues in hw/dram/ and hw/tracks/.
enum { LEAST_QUEUE_BEATS = 32, MOST_QUEUE_BEATS = 128, SHORT_QUEUE_PLACES = 16 };
enum { COMPUTE_QUEUE_BYTES = 512 };

// The four tracks with their instructions, the loops of loads and stores, and the writing port.
LOGIC_COST(engine_tracks, .luts = 3500, .ffs = 5200);
// A byte of a beat and one of a word, on their ways through the aligners.
LOGIC_COST(engine_beat_byte, .luts = 53, .ffs = 33);
LOGIC_COST(engine_word_byte, .luts = 54, .ffs = 51);
// An o2h_data_check, and a byte of the beats that it checks.
LOGIC_COST(engine_check, .luts = 70, .ffs = 110);
LOGIC_COST(engine_checked_byte, .luts = 32.5);
// The bursts and the rows of one port's weights.
LOGIC_COST(engine_weight_port, .luts = 130, .ffs = 95);
// An o2h_row_finder, with what it adds to the requests.
LOGIC_COST(engine_row_finder, .luts = 160, .ffs = 125);
// An o2h_read_port, but for its data.
LOGIC_COST(engine_read_port, .luts = 35, .ffs = 105);
// A stream's bursts and counts, and its place at the port.
LOGIC_COST(engine_stream, .luts = 70, .ffs = 70);
// A bit of a multiplexer's input, where the port or a narrower stream picks its data.
LOGIC_COST(engine_choice_bit, .luts = 1.0 / 3);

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
    instance_set(instance, "HAS_EMBEDDING", engine->has_embedding);
    instance_set(instance, "COMPUTE_WORDS", sizeof(ComputeInstruction) / WORD);
    set_word(instance, "BLOB_OFFSET", (uint32_t)engine_blob_address(engine));
    set_word(instance, "KEY", engine_key(engine));
}

static void add_queues(Instance *instance, int depth, int width, int copies) {
    Resources one = memory_in_logic(instance->family, depth, width, true);
    instance->cost = resources_add(instance->cost, resources_times(one, copies));
}

static void add_tracks(const SharedEngine *engine, Instance *instance) {
    int beat_bytes = engine->dram.beat_bytes;
    int beat_bits = 8 * beat_bytes;
    int word_bits = 8 * engine->word_bytes;
    int checks = 1 + engine->weight_ports;
    int read_ports = MIN(engine->dram.ports, engine->weight_ports + 1);
    instance_logic(instance, &engine_tracks, 1);
    instance_logic(instance, &engine_beat_byte, beat_bytes);
    instance_logic(instance, &engine_word_byte, engine->word_bytes);
    instance_logic(instance, &engine_check, checks);
    instance_logic(instance, &engine_checked_byte, checks * beat_bytes);
    instance_logic(instance, &engine_weight_port, engine->weight_ports);
    instance_logic(instance, &engine_read_port, read_ports);
    instance_logic(instance, &register_bit, 2 * read_ports * beat_bits);

    // The beats that the tracks fetch ahead, that loads ask for, and that stores have packed.
    add_queues(instance, LEAST_QUEUE_BEATS, beat_bits, TRACK_COUNT - 1);
    add_queues(instance, COMPUTE_QUEUE_BYTES / beat_bytes, beat_bits, 1);
    add_queues(instance, MOST_QUEUE_BEATS / 2, beat_bits, 2);
    add_queues(instance, LEAST_QUEUE_BEATS, beat_bits + beat_bytes, 1);
    // The words of loads and stores, the CRCs to expect, and narrow queues of about a CRC's width.
    add_queues(instance, SHORT_QUEUE_PLACES, word_bits, 1);
    add_queues(instance, LEAST_QUEUE_BEATS, word_bits, 1);
    add_queues(instance, SHORT_QUEUE_PLACES, 32, checks + 3);
    if (engine->has_embedding) {
        instance_logic(instance, &engine_row_finder, 1);
        add_queues(instance, ENGINE_INDICES, MAX_BITS, 1);
    }
}

static void add_stream(Instance *instance, int in_bytes, int out_bytes) {
    instance_logic(instance, &engine_stream, 1);
    if (in_bytes != out_bytes)
        instance_logic(instance, &register_bit, 8 * out_bytes);
    if (in_bytes > out_bytes)
        instance_logic(instance, &engine_choice_bit, 8 * in_bytes);
}

static void add_streams(const SharedEngine *engine, Instance *instance) {
    int beat_bytes = engine->dram.beat_bytes;
    for (int k = 0; k < engine->input_count; k++)
        add_stream(instance, engine->inputs[k].beat_bytes, beat_bytes);
    add_queues(instance, LEAST_QUEUE_BEATS, 8 * beat_bytes, engine->input_count);
    instance_logic(instance, &engine_choice_bit, 8 * beat_bytes * engine->input_count);
    for (int k = 0; k < engine->output_count; k++) {
        add_stream(instance, beat_bytes, engine->outputs[k].beat_bytes);
        add_queues(instance, output_queue_beats(engine, &engine->outputs[k]), 8 * beat_bytes, 1);
    }
}

void engine_describe(const SharedEngine *engine, Instance *instance) {
    compute_describe(engine, instance);
    if (instance->wants_contents)
        set_parameters(engine, instance);
    add_tracks(engine, instance);
    add_streams(engine, instance);
}
