/* TAU's -memory records nothing until its auditor makes this call, and 2.35 never loads that. */
void Tau_init_dl_initialized(void) __attribute__((weak));

__attribute__((constructor)) static void wake(void)
{
    if (Tau_init_dl_initialized)
        Tau_init_dl_initialized();
}
