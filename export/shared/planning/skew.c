#include "export/shared/planning/skew.h"

#include "export/shared/engine/engine.h"
#include "ir/graph.h"

// A tensor that takes twice the memory counts as this share more tiles.
static const double waste_weight = 0.05;

// The pixels that the fullest bank gets.
static int64_t fullest_bank(Banking banking, int rows, int width) {
    int banks = banking.banks, rest = width % banks;
    int period = banks / (int)gcd(banking.skew, banks); // rows
    int changes[2 * MAX_ENGINE_PIXELS + 1] = {0};
    for (int y = 0, first = 0; y < MIN(rows, period); y++, first = (first + banking.skew) % banks) {
        int repeats = (int)ceil_div(rows - y, period);
        changes[first] += repeats;
        changes[first + rest] -= repeats;
    }
    for (int i = 1; i < 2 * banks; i++)
        changes[i] += changes[i - 1];
    int most = 0;
    for (int bank = 0; bank < banks; bank++)
        most = MAX(most, changes[bank] + changes[bank + banks]);
    return (int64_t)rows * (width / banks) + most;
}

int64_t banking_tiles(Banking banking, const TaskList *list, const Task *task, int rows) {
    int width = task_shape(list, task).width / task->column_phases;
    int stride = width > 1 ? task->window.columns.stride : 1;
    // So many lanes share a bank, and take turns.
    int64_t turns = MAX(gcd(stride, banking.banks), gcd(task->column_phases, banking.banks));
    int banks = banking.banks / (int)turns;
    if (banking.skew != GAPLESS)
        return fullest_bank((Banking){banks, banking.skew % banks}, rows, width);
    int64_t tiles = ceil_div((int64_t)rows * width, banks);
    int input_width = list_tensor(list, task->input.tensor)->shape.width;
    if ((input_width - width) % banks == 0 && task_phases(task) == 1)
        return tiles;
    // Pixels of different rows meet in a bank, which costs about half a tile for each row.
    return MIN(tiles + rows / 2, rows * ceil_div(width, banks));
}

static double skew_cost(const TaskList *list, Banking banking) {
    double cost = 0;
    for (int i = 0; i < list_task_count(list); i++) {
        const Task *task = list_task(list, i);
        if (task->kind != TASK_COMPUTE)
            continue;
        Shape shape = task_shape(list, task);
        int inputs = task->mode == WEIGHTS_DENSE ? list_chunks(list, task->input.channels) : 1;
        double beats = (double)window_taps(task->window) * inputs * shape.channels;
        double tiles = (double)banking_tiles(banking, list, task, shape.height / task->row_phases) *
                       task_phases(task);
        cost += beats *
                (tiles + waste_weight * (double)banking_slots(banking, shape.height, shape.width));
    }
    return cost;
}

void banking_rank(const TaskList *list, int banks, Banking *ranked) {
    double costs[MAX_ENGINE_PIXELS];
    for (int skew = 0; skew < banks; skew++) {
        costs[skew] = skew_cost(list, (Banking){banks, skew});
        int place = skew;
        for (; place > 0 && costs[ranked[place - 1].skew] > costs[skew]; place--)
            ranked[place] = ranked[place - 1];
        ranked[place] = (Banking){banks, skew};
    }
}
