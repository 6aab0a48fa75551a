subroutine axpy(n, a, x, y)
  integer :: n
  real :: a, x(n), y(n)
  y = a * x + y
end subroutine

real function norm(n, x)
  integer :: n
  real :: x(n)
  norm = sqrt(sum(x * x))
end function

subroutine smooth(u, v)
  real :: u(64, 64), v(64, 64)
  v(2:63, 2:63) = 0.25 * (u(1:62, 2:63) + u(3:64, 2:63) + u(2:63, 1:62) + u(2:63, 3:64))
end subroutine

integer function gcd(a, b)
  integer, value :: a, b
  do while (b /= 0)
    gcd = mod(a, b)
    a = b
    b = gcd
  end do
  gcd = a
end function
