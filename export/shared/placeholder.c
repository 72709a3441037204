// Until the compiler of the shared stage exists, the engine builds nothing.
#include "export/shared/stage.h"

bool shared_can_build(const Node *node G_GNUC_UNUSED) {
    return false;
}

SharedProblem *shared_problem_new(const SharedRequest *request G_GNUC_UNUSED) {
    return NULL;
}

void shared_problem_free(SharedProblem *problem G_GNUC_UNUSED) {}

bool shared_choose_engine(SharedProblem *problem G_GNUC_UNUSED, Resources limits G_GNUC_UNUSED,
                          int64_t enough_cycles G_GNUC_UNUSED, Effort effort G_GNUC_UNUSED,
                          EngineChoice *choice G_GNUC_UNUSED) {
    return false;
}

SharedStage *shared_stage_new(SharedProblem *problem G_GNUC_UNUSED,
                              const SharedEngine *engine G_GNUC_UNUSED, GError **error) {
    (void)fail(error, "the shared stage has no compiler yet");
    return NULL;
}

void shared_stage_free(SharedStage *stage G_GNUC_UNUSED) {}
