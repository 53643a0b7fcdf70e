// The kernels that nvcc compiled, as read-only bytes of the program. Both systems' assemblers read this.

.macro embed name
  .globl cairn_\name, cairn_\name\()_end
  .balign 64
cairn_\name:
  .incbin "\name\().fatbin"
cairn_\name\()_end:
.endm

.section CAIRN_READ_ONLY_SECTION
embed step_kernels
embed stage_kernels
