#include "export/units/parts/result_queue.h"

// The register that refunds a credit, and a bit of the count of credits.
LOGIC_COST(credits_control, .luts = 2, .ffs = 1);
LOGIC_COST(credits_bit, .luts = 1, .ffs = 1);

// Cycles from the last beat's leaving until its credit can be spent again.
enum { REFUND_CYCLES = 2 };

void credits_describe(Instance *instance, int64_t count) {
    instance_logic(instance, &credits_control, 1);
    instance_logic(instance, &credits_bit, unsigned_bits(count - 1) + 1);
}

void result_queue_describe(Instance *instance, CreditUse use) {
    int64_t credits = ceil_div(use.pipeline + QUEUE_LATENCY + REFUND_CYCLES, use.period);
    int mark_bits = use.beats > 1 ? 1 : 0;
    instance_set(instance, "QUEUE_CREDITS", credits);
    credits_describe(instance, credits);
    fifo_add_cost(instance, "QUEUE", use.width + mark_bits, credits * use.beats);
}

void beat_queue_describe(Instance *instance, const Unit *unit) {
    CreditUse use = {.width = unit->plan.out.lanes * unit->node->format.bits,
                     .beats = 1,
                     .period = 1,
                     .pipeline = unit->plan.latency - QUEUE_LATENCY};
    result_queue_describe(instance, use);
}
