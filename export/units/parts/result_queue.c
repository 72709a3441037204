#include "export/units/parts/result_queue.h"

// The register that refunds a credit.
LOGIC_COST(queue_refund, .luts = 1, .ffs = 1);

// Cycles from the last beat's leaving until its credit can be spent again.
enum { REFUND_CYCLES = 2 };

void result_queue_describe(Instance *instance, CreditUse use) {
    int64_t credits = ceil_div(use.pipeline + QUEUE_LATENCY + REFUND_CYCLES, use.period);
    int mark_bits = use.beats > 1 ? 1 : 0;
    instance_set(instance, "QUEUE_CREDITS", credits);
    credits_describe(instance, credits);
    instance_logic(instance, &queue_refund, 1);
    int64_t beats = credits * use.beats;
    int64_t words = beats > 3 ? beats - 1 : MAX(beats, 2); // as the template counts them
    fifo_store_describe(instance, "QUEUE", use.width + mark_bits, words);
}

void beat_queue_describe(Instance *instance, const Unit *unit) {
    CreditUse use = {.width = unit->plan.out.lanes * unit->node->format.bits,
                     .beats = 1,
                     .period = 1,
                     .pipeline = unit->plan.latency - QUEUE_LATENCY};
    result_queue_describe(instance, use);
}
