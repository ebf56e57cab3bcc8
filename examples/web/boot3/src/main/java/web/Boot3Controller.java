package web;

import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
public class Boot3Controller {
    @GetMapping("/address")
    public String address(HttpServletReq) {
        return request.getRemoteAddr();
    }
}
