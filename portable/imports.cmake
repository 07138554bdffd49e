# What the agent and the loader may import: functions that both glibc 2.17 and musl have. Each row
# names glibc 2.17's library, and the default version of the symbols there on x86-64, as `nm -D`
# shows it. A few are here only because other compilers or flags emit calls to them.
#
# If the link fails with "undefined reference" to a function of the C library, add it here. If
# either C library lacks it, do without it or add it to substitutes.c.
sampler_import(libc.so.6 2.2.5 __cxa_atexit __cxa_finalize __errno_location __libc_current_sigrtmax
  __libc_current_sigrtmin __sigsetjmp _exit _setjmp abort abs asprintf atoi bcmp bind bsearch calloc
  close closedir dirfd dl_iterate_phdr exit fchmod fclose fcntl fgets flock fnmatch fopen fprintf
  fputc fputs free ftruncate fwrite getcwd getenv geteuid gethostname getpagesize getpeername getpid
  getpriority getrlimit getsockname getsockopt htonl htons inet_ntop ioctl isalnum isalpha isdigit
  isspace isxdigit labs listen llabs localtime_r longjmp lseek madvise malloc memchr memcmp memmem
  memmove mempcpy memrchr memset mincore mkdir mmap mprotect mremap msync munmap nanosleep ntohl
  ntohs open opendir poll prctl pread pthread_attr_destroy pthread_attr_init
  pthread_attr_setdetachstate pthread_equal pthread_mutex_destroy pthread_mutex_init
  pthread_mutex_lock pthread_mutex_unlock pthread_self puts pwrite qsort read readdir readlink
  realloc recv rewinddir scandir sched_yield send setrlimit setsockopt sigaction sigaddset
  sigaltstack sigdelset sigemptyset sigfillset sigismember siglongjmp sigprocmask snprintf socket
  sprintf stderr stpcpy strcasecmp strcat strchr strchrnul strcmp strcpy strcspn strdup strerror
  strftime strlen strncasecmp strncat strncmp strncpy strndup strnlen strpbrk strrchr strsep strspn
  strstr strtod strtol strtoll strtoul strtoull syscall sysconf time tolower toupper uname unlink
  versionsort vsnprintf waitpid write)
sampler_import(libc.so.6 2.3 __ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc realpath)
sampler_import(libc.so.6 2.3.2 pthread_cond_signal pthread_cond_timedwait pthread_cond_wait)
sampler_import(libc.so.6 2.3.4 sched_getaffinity)
sampler_import(libc.so.6 2.4 __stack_chk_fail openat readlinkat renameat unlinkat)
sampler_import(libc.so.6 2.6 sched_getcpu)
sampler_import(libc.so.6 2.9 dup3 pipe2)
sampler_import(libc.so.6 2.10 accept4)
sampler_import(libc.so.6 2.14 memcpy)
sampler_import(libc.so.6 2.16 aligned_alloc getauxval)
sampler_import(libc.so.6 2.17 clock_getres clock_gettime clock_nanosleep)
sampler_import(libdl.so.2 2.2.5 dladdr dlclose dlerror dlopen dlsym)
sampler_import(libdl.so.2 2.3.3 dlinfo)
sampler_import(libm.so.6 2.2.5 ceil exp exp2 expm1 fabs floor fmax fmin llround log log2 lround pow
  round sqrt trunc)
sampler_import(libpthread.so.0 2.2.5 pthread_attr_setstacksize pthread_create pthread_detach
  pthread_exit pthread_getspecific pthread_join pthread_key_create pthread_mutex_trylock pthread_once
  pthread_setspecific pthread_sigmask sem_destroy sem_init sem_post sem_trywait sem_wait)
sampler_import(libpthread.so.0 2.3.4 pthread_setaffinity_np)
# glibc has these in its loader, which must not be named as a dependency, since musl has no such file.
sampler_import(libc.so.6 none __stack_chk_guard __tls_get_addr)
