#include "export/shared/compiler/computation.h"

#include "export/shared/compiler/fetch.h"

enum { COORDINATE_MASK = 0xFFFF };

// The coordinates in the input of the first taps of these outputs.
static Steps first_taps(WindowAxis axis, Stretch outputs, Stretch taps) {
    int64_t first =
        (int64_t)outputs.first * axis.stride - axis.pad + (int64_t)taps.first * axis.dilation;
    return (Steps){first, outputs.count, outputs.count > 1 ? axis.stride : 0};
}

static Steps reach(WindowAxis axis, Stretch outputs, Stretch taps, int extent) {
    Steps firsts = first_taps(axis, outputs, taps);
    int64_t end = firsts.first + (firsts.count - 1) * firsts.stride +
                  (int64_t)(taps.count - 1) * axis.dilation + 1;
    int64_t first = CLAMP(firsts.first, 0, extent);
    return (Steps){first, (int)(CLAMP(end, 0, extent) - first), 1};
}

Area computation_input(const Emitter *emitter, const Computation *computation) {
    const Task *task = computation->task;
    const Batch *batch = &computation->batch;
    Shape shape = list_tensor(emitter->list, task->input.tensor)->shape;
    Stretch chunks = batch_all_inputs(task, emitter->engine, batch);
    return (Area){
        reach(task->window.rows, computation->rows, batch->tap_rows, shape.height),
        reach(task->window.columns, computation->columns, batch->tap_columns, shape.width),
        {task->input.first_chunk + chunks.first, chunks.count}};
}

Area computation_result(const Computation *computation, Slice slice) {
    const Task *task = computation->task;
    const Batch *batch = &computation->batch;
    int64_t row = (int64_t)computation->rows.first * task->row_phases;
    int64_t column = (int64_t)computation->columns.first * task->column_phases;
    return (Area){
        {row + batch->phase / task->column_phases, computation->rows.count, task->row_phases},
        {column + batch->phase % task->column_phases, computation->columns.count,
         task->column_phases},
        {slice.first_chunk + batch->outputs.first, batch->outputs.count}};
}

static Area seated_result(const Computation *computation, Slice slice) {
    Area area = computation_result(computation, slice);
    return computation->seats_phase ? area_of(computation->rows, computation->columns, area.chunks)
                                    : area;
}

static void set_constants(Emitter *emitter, const Computation *computation, Claimant claimant,
                          ComputeInstruction *instruction) {
    const Task *task = computation->task;
    const Batch *batch = &computation->batch;
    const SharedEngine *engine = emitter->engine;
    int64_t chunk_rows = engine->word_bytes / engine->lanes;
    int64_t records = blob_records(emitter->blob, task) +
                      batch->outputs.first * chunk_rows * engine_record_row_bytes(engine);
    instruction->record_row = fetch_constants(emitter, task, claimant, LOAD_RECORDS, records,
                                              batch->outputs.count * chunk_rows);
    if (task->product)
        instruction->weight_row =
            fetch_second_operand(emitter, task, batch, computation->rows.first, claimant);
    else if (task->mode != WEIGHTS_ONES)
        instruction->weight_row = fetch_weights(emitter, task, batch, claimant);
    if (task->is_padded)
        instruction->pad_address = fetch_pads(emitter, task, batch, claimant);
    uint32_t table_entry = 0;
    if (task->epilogue.lookup)
        table_entry =
            fetch_constants(emitter, task, claimant, LOAD_TABLE, blob_table(emitter->blob, task),
                            epilogue_table_entries(task->epilogue.lookup));
    epilogue_encode(&engine->epilogue, &task->epilogue, (int)table_entry, instruction->epilogue);
}

// `held` is the rectangle of the input's seat along this axis, and `used` what is read of it.
static InstructionAxis encode_axis(WindowAxis axis, Steps firsts, Stretch taps, Stretch held,
                                   Steps used) {
    return (InstructionAxis){.count = (uint32_t)firsts.count,
                             .first = (uint32_t)(firsts.first - held.first) & COORDINATE_MASK,
                             .stride = (uint32_t)firsts.stride,
                             .taps = (uint32_t)taps.count,
                             .dilation = taps.count > 1 ? (uint32_t)axis.dilation : 0,
                             .extent = used.count ? (uint32_t)held.count : 0};
}

static void set_input(Emitter *emitter, const Computation *computation, Claimant claimant,
                      ComputeInstruction *instruction) {
    const Seat *seat = &computation->input;
    const Batch *batch = &computation->batch;
    Window window = computation->task->window;
    Area used = computation_input(emitter, computation);
    Area firsts = {first_taps(window.rows, computation->rows, batch->tap_rows),
                   first_taps(window.columns, computation->columns, batch->tap_columns),
                   used.chunks};
    instruction->rows =
        encode_axis(window.rows, firsts.rows, batch->tap_rows, seat->rows, used.rows);
    instruction->columns = encode_axis(window.columns, firsts.columns, batch->tap_columns,
                                       seat->columns, used.columns);
    instruction->input = seat_walk(seat, firsts);
    int64_t row_length = (int64_t)(batch->tap_columns.count - 1) * window.columns.dilation;
    instruction->tap_column_step = seat_distance(seat, 0, window.columns.dilation);
    instruction->tap_row_step = seat_distance(seat, window.rows.dilation, -row_length);
    if (!computation->shares_input)
        seat_note(seat, used, emitter->scratch, emitter->engine->scratch_words, claimant,
                  ACCESS_READ);
}

static Walk use_result(Emitter *emitter, const Computation *computation, Slice slice,
                       const Seat *seat, Claimant claimant, Access access) {
    Area area = seated_result(computation, slice);
    if (!computation->suspends)
        seat_note(seat, area, emitter->scratch, emitter->engine->scratch_words, claimant, access);
    return seat_walk(seat, area);
}

void emit_computation(Emitter *emitter, const Computation *computation) {
    const Task *task = computation->task;
    const Batch *batch = &computation->batch;
    int word_bytes = emitter->engine->word_bytes;
    ComputeInstruction instruction = batch_instruction(task, batch);
    Claimant claimant = emitter_claimant(emitter, TRACK_COMPUTE, &instruction.waits);
    set_constants(emitter, computation, claimant, &instruction);
    set_input(emitter, computation, claimant, &instruction);
    if (computation->suspends)
        instruction.operand_planes = 0;
    else if (task->broadcast.region != NONE)
        instruction.operand = fetch_broadcast(emitter, task, batch, claimant);
    else if (task->operand.tensor != NONE)
        instruction.operand = use_result(emitter, computation, task->operand, &computation->operand,
                                         claimant, ACCESS_READ);
    instruction.output = use_result(emitter, computation, task->output, &computation->output,
                                    claimant, ACCESS_WRITE);
    instruction.resumes = computation->resumes;
    instruction.suspends = computation->suspends;
    bool is_named = task->yields_node && task->node->id < NO_LAYER;
    instruction.layer = is_named ? (uint32_t)task->node->id : NO_LAYER;
    instruction.last_chunk_channels = (uint32_t)MIN(
        word_bytes, task->output.channels - (stretch_end(batch->outputs) - 1) * word_bytes);
    program_append(emitter->program, TRACK_COMPUTE, &instruction, task->node->id);
}
